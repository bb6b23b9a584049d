from pathlib import Path

import pytest

from tests.commands.running import run


@pytest.mark.parametrize(
    ("name", "overrides", "named"),
    [
        ("train", "reward.betta=5", "reward.betta is not a setting"),
        ("train", "+agent.speed=5", "agent.speed is not a setting"),
        ("train", "~seed", "seed is missing"),
        ("train", "seed=-1", "seed=-1"),
        ("train", "seed=1.5", "whole number"),
        ("train", "seed", "seed"),
        ("train", "reward=5", "reward"),
        ("train", "reward.beta=nan", "reward.beta=nan"),
        ("train", "reward.efficiency_min=38", "reward.efficiency_min=38: must be a number at"),
        ("train", "agent.learning_rate=-1", "agent.learning_rate=-1"),
        ("train", "agent.environments=1e12", "agent.environments"),
        ("train", "surrogate.widths=[8,0]", "surrogate.widths=0"),
        ("train", "data.path=nowhere.csv", "nowhere.csv"),
        ("train", "data.path=", "data.path=: must be text"),
        ("train", "data.path=.", "data.path"),
        ("train", "data.inputs=[pivot,chord]", "no column chord"),
        ("train", "data.maximize=[thrust_n] reward.power_max=100", "reward.power_max"),
        ("train", "agent.environments=1e6 agent.hidden_width=4096 agent.replay_size=1e8", "GiB"),
        ("train", "-m agent.gamma=0.5,1", "agent.gamma=1"),
        ("train", "-m data.path=null,nowhere.csv", "nowhere.csv"),
        ("train", "-m reward.betta=1,2", "reward.betta is not a setting"),
        ("train", "-m seed=range(1000000000)", "100,000"),
        ("train", "-m seed=range(0)", "no values"),
        ("train", "-m seed=interval(0,1)", "INTERVAL"),
        ("train", "-m seed=range(0,5,0)", "step must not be 0"),
        ("train", "-m seed=${hydra:job.num}", "one job"),
        ("train", "-m data.maximize=[thrust_n] reward.beta=1,2", "reward.beta changes nothing"),
        ("train", "-m out=a,b", "out must be the same"),
        ("train", "-m cluster.jobs=2", "cluster=slurm"),
        ("train", "-m cluster=local out=50%", "%"),
        ("train", "cluster=local", "-m"),
        ("train", "seed=1,2", "multirun"),
        ("simulate", "foil.thickness=0", "foil.thickness=0"),
        ("simulate", "foil.camber=2 foil.camber_position=0", "foil.camber_position"),
        ("simulate", "motion.frequency=fast", "motion.frequency=fast"),
        ("simulate", "motion.heave=2", "hit a bank"),
        ("simulate", "solver.turbulence=realizable_k_epsilon", "none or spalart_allmaras"),
        ("simulate", "motion.path=nowhere.csv", "motion.path=nowhere.csv"),
        ("simulate", "frames=100 solver.refine=4", "at most 64"),
        ("train", "ask.power_max=100 ask.power_target=120", "not both"),
        ("train", "data.maximize=[thrust_n] ask.power_max=100", "paper's columns"),
        ("verify", "", "run=null"),
        ("simulate", "case=lake", "lake"),
        ("simulate", "case=open_water motion.frequency=1e-6", "motion.frequency"),
        ("sample", "space.thickness=[0,12]", "space.thickness=0"),
    ],
)
def test_one_message_names_the_cause(name, overrides, named):
    done = run(name, *overrides.split())
    assert done.returncode == 2
    assert named in done.stderr
    assert len(done.stderr.strip().splitlines()) == 1
    assert not list(Path().rglob("*"))
