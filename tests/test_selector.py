"""The model search and its score, with no workspace around them."""

import numpy as np
import pytest

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, problem_from, robot_from
from benchmarks.stability import choices, chosen
from sysid_pipeline.estimation.linearising import linearise_near
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.noise import error_model
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.search.excerpts import Excerpts
from sysid_pipeline.estimation.search.score import Advantage, Price, Score
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.estimation.trials import Trials
from tests.support import leg_log

NOISE = {"position": 1e-4}


def prepared(log):
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log)
    return dataset, problem_from(dataset, "friction,viscous,armature").space.parameters


def test_the_larger_model_must_earn_its_price_its_values_and_its_distance_from_the_priors():
    errors = error_model(np.full(4, 1e6), np.full(4, 1e4), 1.0)
    assert errors.counts.sum() == pytest.approx(40, rel=1e-3)  # ten for each joint, however long the log
    small, large = Score(np.full(4, 1e6), 1.0, 3.0, None), Score(np.full(4, 0.5e6), 3.0, 5.0, None)
    for price, values in ((Price(0.05), 2), (Price(0.05, fewest_values=3), 3), (Price(0.05, most_values=0), 0)):
        advantage = Advantage.of(large, small, errors, price)
        assert advantage == pytest.approx((np.log(2), 0.05 + (2.0 + 2 * values) / 40), rel=1e-3)


def test_white_noise_counts_once_for_each_sample():
    errors = error_model(np.ones(2), np.full(2, 5000.0), 1.0)
    assert errors.is_only_noise and errors.counts == pytest.approx(5000)


def test_a_log_that_the_first_model_explains_gets_nothing_added():
    assert chosen(*prepared(leg_log(6, noise=NOISE, friction=0.25))) == []


def test_round_off_the_number_of_files_and_the_order_of_candidates_choose_nothing():
    found = dict(choices(*prepared(leg_log(6, delay=0.012, noise=NOISE, friction=0.25))))
    assert list(found.values()) == [["delay"]] * 3


def test_one_bad_joint_does_not_bend_the_others():
    log = leg_log(6, noise=NOISE, friction=0.25)
    log["position"][:, 2] += 0.05 * np.sin(5 * log["time"])
    dataset, parameters = prepared(log)
    trials = Trials(dataset, dataset, ResidualSettings(), Journal(None))
    fit = trials.fit(Model(tuple(parameters)), afresh=True)
    errors = [np.abs(fit.dynamics.friction[:2] / 0.25 - 1).max()]
    for _ in range(3):
        trials.weigh_by(fit)
        fit = trials.fit(fit.model)
    errors.append(np.abs(fit.dynamics.friction[:2] / 0.25 - 1).max())
    assert errors[1] < min(0.03, errors[0] / 2), errors


def test_a_forecast_from_shared_slopes_is_that_of_the_whole_linear_model():
    dataset, parameters = prepared(leg_log(4, delay=0.012, noise=NOISE, friction=0.25))
    trials = Trials(dataset, dataset, ResidualSettings(), Journal(None))
    smaller, larger = (trials.as_it_is(Model(tuple(chosen))) for chosen in (parameters[:6], parameters[::-1]))
    shared, whole = linearise_near(larger.problem, parameters[:6], smaller.linear), larger.linear
    for ours, expected in zip(shared.normal_equations(smaller.linear.errors), whole.normal_equations(whole.errors)):
        assert ours == pytest.approx(expected, rel=1e-4, abs=1e-6 * np.abs(expected).max())
    step = 0.01 * np.arange(len(parameters))
    assert shared.residuals_after(step) == pytest.approx(whole.residuals_after(step), abs=1e-4)


def test_a_long_log_is_ranked_on_a_part_and_gets_the_same_model():
    dataset, parameters = prepared(leg_log(60, delay=0.012, noise=NOISE, friction=0.25))
    brief = Excerpts(dataset, ResidualSettings(), Journal(None)).trials.brief
    assert sum(chunk.duration for chunk in brief.dataset.chunks) < 30
    assert chosen(dataset, parameters) == ["delay"]
