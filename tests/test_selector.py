"""The model search and its score, with no workspace around them."""

import numpy as np
import pytest
from sysid_pipeline.identification.policy import FOLDS

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, problem_from, robot_from
from benchmarks.stability import choices, chosen
from sysid_pipeline.estimation.model import Model
from sysid_pipeline.estimation.optimizers.checkpoint import Journal
from sysid_pipeline.estimation.search.score import Advantage, Price, Score
from sysid_pipeline.estimation.settings import ResidualSettings
from sysid_pipeline.estimation.trials import Trials
from tests.support import leg_log

NOISE = {"position": 1e-4}


def prepared(log):
    dataset = dataset_from(robot_from(plain.legs_xml(1)), log)
    return dataset, problem_from(dataset, "friction,viscous,armature").space.parameters


def test_the_larger_model_must_lead_by_the_most_of_its_values_its_price_and_a_standard_error():
    even, uneven = np.full(FOLDS, 1 / FOLDS), np.eye(FOLDS)[0] * 0.3 + 0.7 / FOLDS
    small = Score(1.0, 3.0, even, errors=40)
    assert Advantage.of(Score(0.7, 5.0, even), small, Price(0.05)).margin == pytest.approx(0.3 - 2 * 2 / 40)
    assert Advantage.of(Score(0.7, 5.0, even), small, Price(0.25)).margin == pytest.approx(0.3 - 0.25)
    # The same gain, where the folds disagree by a standard error of 0.3.
    assert Advantage.of(Score(0.7, 5.0, uneven), small, Price(0.05)).margin == pytest.approx(0.0, abs=1e-9)
    assert Advantage.of(small, Score(0.7, 5.0, even), -Price(0.05)).margin == pytest.approx(-0.2)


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
