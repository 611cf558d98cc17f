"""Rotations, rigid-body dynamics and smoothing, against SciPy, MuJoCo and closed forms."""

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize
from scipy.spatial.transform import Rotation

from benchmarks import plain_mujoco as plain
from benchmarks.harness import robot_from
from sysid_pipeline.estimation.optimizers.gaussian_process import predict
from sysid_pipeline.estimation.optimizers.quadratic import bounded_step
from sysid_pipeline.model import rotations
from sysid_pipeline.model.rigid_body import inverse_dynamics
from sysid_pipeline.model.smoothing import noise_level, smooth_columns
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import read_json, replacing, write_csv

seeds = st.integers(0, 10**6)


@given(seeds)
def test_rotations_agree_with_scipy(seed):
    rotation = Rotation.random(random_state=seed)
    matrix = rotation.as_matrix()
    assert np.allclose(rotations.from_quaternion(rotation.as_quat()[[3, 0, 1, 2]]), matrix)
    assert np.allclose(rotations.rotation_vector(matrix), rotation.as_rotvec())
    assert np.allclose(rotations.from_rpy(rotation.as_euler("xyz")), matrix)
    assert np.allclose(rotations.to_rpy(matrix), rotation.as_euler("xyz"))


def test_inverse_dynamics_agrees_with_mujoco():
    xml = plain.panda_xml({name: np.zeros(7) for name in plain.PANDA_TRUTH})
    model, robot, motion = (
        mujoco.MjModel.from_xml_string(xml),
        robot_from(xml),
        np.random.default_rng(0).normal(size=(3, 1, 7)),
    )
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_CONSTRAINT)
    data = mujoco.MjData(model)
    data.qpos, data.qvel, data.qacc = motion[:, 0]
    mujoco.mj_inverse(model, data)
    assert np.allclose(inverse_dynamics(robot, robot.dynamics, motion)[0], data.qfrc_inverse, atol=1e-6)


def test_smoothing_finds_noise_and_beats_a_raw_difference():
    time = np.arange(2000) / 500
    values = np.sin(3 * time) + np.random.default_rng(0).normal(0, 1e-3, len(time))
    assert noise_level(values) == pytest.approx(1e-3, rel=0.1)
    error = smooth_columns(time, values[:, None], time)[1, :, 0] - 3 * np.cos(3 * time)
    assert np.median(np.abs(error)) < 0.1 * np.median(np.abs(np.gradient(values, time) - 3 * np.cos(3 * time)))


@given(seeds)
def test_bounded_step_agrees_with_scipy(seed):
    random = np.random.default_rng(seed)
    matrix, target = random.normal(size=(12, 6)) * 10 ** random.uniform(-2, 2, 6), random.normal(size=12)
    lower, upper = -random.random(6) * (random.random(6) > 0.3), random.random(6)
    expected = optimize.lsq_linear(matrix, target, (lower, upper), method="bvls", tol=1e-14).x
    assert np.allclose(bounded_step(matrix.T @ matrix, -matrix.T @ target, lower, upper), expected, atol=1e-7)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (file := tmp_path / "kept.txt").write_text("old")
    with pytest.raises(InputError, match="Free some disk space"), replacing(file) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "later.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        read_json(tmp_path / "later.json")


def test_csv_text_is_not_a_formula(tmp_path):
    write_csv(tmp_path / "table.csv", ["=cmd()"], [[-1.5]])
    assert (tmp_path / "table.csv").read_text() == "'=cmd()\n-1.5\n"


def test_a_gaussian_process_finds_the_axis_that_matters_and_knows_where_it_is_unsure():
    random = np.random.default_rng(0)
    points, at = random.uniform(-1, 1, (30, 2)), np.vstack([random.uniform(-0.8, 0.8, (50, 2)), [3, 0]])
    mean, spread = predict(points, np.sin(3 * points[:, 0]), at)
    assert mean[:-1] == pytest.approx(np.sin(3 * at[:-1, 0]), abs=0.01) and spread[-1] > 20 * spread[:-1].max()
