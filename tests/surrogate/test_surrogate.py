from dataclasses import replace

import jax
import numpy as np
import pytest

from jaxfoil.surrogate.fitting import _train, fit
from jaxfoil.surrogate.model import Model
from jaxfoil.surrogate.scoring import errors, validation_rows
from jaxfoil.surrogate.settings import SurrogateSettings

SMALL = SurrogateSettings((32, 16), 400, 512, 1e-2, 0.01, 0.1, 0.2, 0, 0)
DESIGNS = np.random.default_rng(0).uniform(size=(200, 3)) * [50, 1e-3, 0] + [0, 0, 0.1]
TRUTH = 100 + 20 * np.sin(DESIGNS[:, 0] / 15) + 1e4 * DESIGNS[:, 1]


def fitted(settings=SMALL):
    return fit(DESIGNS[:150], {"y": TRUTH[:150]}, settings)["y"]


@pytest.mark.parametrize("batch_size", [512, 64])
def test_fit_predicts_unseen_rows(batch_size):
    model = fitted(replace(SMALL, batch_size=batch_size))
    assert errors(model.predict(DESIGNS[150:]), TRUTH[150:])["r2"] > 0.99


def test_prediction_does_not_depend_on_its_neighbours_and_survives_saving():
    model = fitted()
    alone = Model.from_arrays(model.to_arrays()).predict(DESIGNS[:1])
    assert alone == pytest.approx(model.predict(DESIGNS)[:1], rel=1e-6)


def test_constant_column_keeps_predictions_moderate():
    model = fitted()
    assert model.input_scale.spread[2] == 1
    assert abs(model.predict(DESIGNS + np.array([0, 0, 0.1])) - TRUTH).max() < np.ptp(TRUTH)


def test_seed_repeats_and_numbers_compile_nothing(caplog):
    first = fitted().predict(DESIGNS)
    with jax.log_compiles():
        again = fitted().predict(DESIGNS)
        other = fitted(replace(SMALL, seed=1, steps=300, learning_rate=5e-3)).predict(DESIGNS)
        assert "Finished XLA compilation" not in caplog.text
        fitted(replace(SMALL, widths=(3,)))
        assert f"Finished XLA compilation of jit({_train.__name__})" in caplog.text
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_repeats_of_a_design_stay_on_one_side_of_the_split():
    held = validation_rows(np.tile(DESIGNS, (3, 1)), 0.2, 0).reshape(3, -1)
    assert (held == held[0]).all()
    assert held[0].sum() == 40


def test_errors_by_hand():
    found = errors(np.array([1.0, 2, 5]), np.array([1.0, 3, 5]))
    assert found == pytest.approx({"r2": 7 / 8, "mae": 1 / 3, "mse": 1 / 3, "max_error": 1})
    assert errors(np.ones(3), np.full(3, 0.1))["r2"] is None
