"""A 21-parameter Panda fit against `mujoco.sysid` at its best: the bare solve, `identify` and the whole command."""

import contextlib
import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from mujoco import sysid as peer

from benchmarks import plain_mujoco as plain
from benchmarks.harness import dataset_from, fastest, problem_from, robot_from, sysid
from sysid_pipeline import identify
from sysid_pipeline.support.storage import read_json

FAMILIES = "friction,viscous,armature"
TRUTH = np.concatenate(list(plain.PANDA_TRUTH.values()))


def peer_solver(log: plain.Log) -> Any:
    """Weighted by the true noise, with held commands at every step, stamps corrected and the true first state."""
    spec = mujoco.MjSpec.from_string(plain.panda_xml(plain.PANDA_NOMINAL))
    parameters = peer.ParameterDict()
    kinds = (("JOINTPOS", "JOINT"), ("JOINTVEL", "JOINT"), ("ACTUATORFRC", "ACTUATOR"))
    for sensor, owner in kinds:
        for joint in plain.PANDA_JOINTS:
            spec.add_sensor(
                name=f"{sensor}{joint}",
                type=getattr(mujoco.mjtSensor, f"mjSENS_{sensor}"),
                objtype=getattr(mujoco.mjtObj, f"mjOBJ_{owner}"),
                objname=joint,
            )
    for family, attribute, most in (
        ("friction", "frictionloss", 5.0),
        ("viscous", "damping", 10.0),
        ("armature", "armature", 1.0),
    ):

        def modify(model: Any, parameter: Any, attribute: str = attribute) -> None:
            for joint, value in zip(plain.PANDA_JOINTS, parameter.value):
                setattr(model.joint(joint), attribute, [value, 0, 0] if attribute == "damping" else value)

        parameters.add(
            peer.Parameter(family, plain.PANDA_NOMINAL[family], np.zeros(7), np.full(7, most), modifier=modify)
        )
    model = spec.compile()
    measured = np.hstack([log[name] for name in plain.NOISE])
    weights = 1 / np.repeat(list(plain.NOISE.values()), 7)
    held = np.repeat(log["position_command"], 5, axis=0)
    control = peer.TimeSeries.from_control_names(0.002 * np.arange(len(held)), held, model)
    sensors = peer.TimeSeries.from_names(log["time"] + 0.002, measured, model)
    sequences = peer.ModelSequences(
        "panda", spec, "log", peer.create_initial_state(model, plain.PANDA_HOME), control, sensors
    )

    def weighted(_: Any, predicted: Any, observed: Any, *__: Any, **___: Any) -> Any:
        return (predicted.data[::5][: len(measured)] - measured) * weights, predicted, observed

    residual = peer.build_residual_fn(models_sequences=[sequences], modify_residual=weighted)

    def solve() -> plain.Floats:
        with contextlib.redirect_stdout(None):
            return peer.optimize(parameters, residual, verbose=False, x_scale="jac", xtol=1e-3)[1].x

    return solve


def fitted_values(summary: Any) -> plain.Floats:
    rows = summary["parameters"]
    return np.array([rows[family][joint]["value"] for family in FAMILIES.split(",") for joint in plain.PANDA_JOINTS])


def accuracy(values: plain.Floats) -> str:
    errors = np.abs(values / TRUTH - 1)
    return f"median error {np.median(errors):.2%}, worst {errors.max():.2%}"


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    log = plain.noisy(plain.record(plain.panda_xml(plain.PANDA_TRUTH), *plain.multisine(24, plain.PANDA_HOME)))
    nominal = plain.panda_xml(plain.PANDA_NOMINAL)
    theirs, values = fastest(peer_solver(log))
    print(f"mujoco.sysid: {theirs:.2f} s, {accuracy(values)}")
    ours, solution = fastest(problem_from(dataset_from(robot_from(nominal), log), FAMILIES).solve)
    print(f"problem.solve(): {ours:.3f} s, {accuracy(solution.values)}; {theirs / ours:.1f}x faster")
    ours, estimate = fastest(lambda: identify(mujoco.MjSpec.from_string(nominal), log, families=FAMILIES))
    print(f"identify(): {ours:.2f} s, {accuracy(fitted_values(estimate.summary))}; {theirs / ours:.1f}x faster")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "panda.xml").write_text(nominal)
        plain.write_csv(folder / "log.csv", log, plain.PANDA_JOINTS)

        def fit() -> None:
            shutil.rmtree(folder / "work", ignore_errors=True)
            sysid(
                "fit",
                folder / "work",
                "--robot",
                folder / "panda.xml",
                "--train",
                folder / "log.csv",
                "--identify",
                FAMILIES,
            )

        # In turns, so that a spell in which the machine is slow falls on all of them.
        solve, idle = peer_solver(log), lambda: sysid("run", "-C", folder / "work")
        theirs, whole, nothing = np.min(
            [[fastest(each, 1)[0] for each in (solve, fit, idle)] for _ in range(7)], axis=0
        )
        values = fitted_values(read_json(folder / "work/runs/summary.json"))
    print(f"sysid fit: {whole:.2f} s, {whole / theirs:.2f}x the peer's {theirs:.2f} s; {accuracy(values)}")
    print(f"sysid run with nothing to do: {nothing:.2f} s, {nothing / theirs:.2f}x")
