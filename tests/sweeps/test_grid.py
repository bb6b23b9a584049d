import pytest
from hydra import compose
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf

from jaxfoil.config import composing, flattened
from jaxfoil.limits import InputError
from jaxfoil.sweeps.grid import Grid, combinations
from jaxfoil.sweeps.plan import plan
from jaxfoil.train import sweep


def grid_of(overrides, composed=None):
    def counted(run):
        (composed if composed is not None else []).append(run)
        return compose("train", run)

    return Grid(combinations(OverridesParser.create().parse_overrides(overrides.split())), counted)


@pytest.mark.parametrize(
    ("overrides", "compositions"),
    [
        ("reward.beta=1,5.5 reward.power_max=auto,120 seed=range(3)", 1),
        ("surrogate.widths=[8],[16,8] agent.encode_state=true,false data.path=null,'a,b'", 1),
        ("seed=1,2 surrogate.seed=${seed} ++agent.gamma=choice(0.5,0.9)", 1),
        ("cluster=slurm,local cluster.jobs=3,4 agent=default", 2),
        ("reward.beta=1,5 reward={beta:3} seed=1,2", 2),
        ("reward={beta:3} reward.beta=1,5", 2),
        ("reward={beta:1},{margin:0.2} seed=1,2 ~workers +extra=1", 2),
    ],
)
def test_each_run_is_what_hydra_would_compose(overrides, compositions):
    composed = []
    with composing():
        grid = grid_of(overrides, composed)
        expected = [compose("train", list(run)) for run in grid.runs]
        assert list(grid) == [flattened(OmegaConf.to_container(x, resolve=True)) for x in expected]
    assert len(composed) == compositions


def test_labels_hold_what_was_given_and_what_varies_and_no_run_is_repeated():
    with composing():
        planned = plan(grid_of("agent.gamma=0.5 reward.beta=1,1.0,2 reward.margin=${agent.gamma}"))
    fixed = {"agent.gamma": 0.5, "reward.margin": 0.5, "seed": 0}
    assert planned.labels == [fixed | {"reward.beta": beta} for beta in (1, 2)]
    assert planned.varying == ["reward.beta"]


@pytest.mark.parametrize(
    ("over", "named"),
    [
        ({"seed": 3}, "list of values"),
        ({"seed": {}}, "no values"),
        ({"reward": [{"beta": 1, "margin": 2}]}, "reward.margin=2"),
        ({"seed": []}, "no values"),
        ({"seed": range(10**12)}, "100,000"),
        ({"reward": {"betta": [1, 2]}}, "reward.betta is not a setting"),
    ],
)
def test_python_sweep_names_what_is_wrong(over, named):
    with pytest.raises(InputError, match=named):
        sweep(over)


def test_shuffled_sweep_is_the_same_sweep_each_time():
    with composing():
        shuffled = grid_of("seed=shuffle(range(30)) reward.beta=shuffle(1,2,3,4,5)")
        assert shuffled.runs == grid_of("seed=range(30) reward.beta=1,2,3,4,5").runs
