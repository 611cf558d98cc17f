"""Each real robot with default settings, beside a plain model, on logs that it was not fitted to.

Usage: python -m benchmarks.real_robots DATASETS [ROBOT...]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import measured
from sysid_pipeline.support.storage import read_json

_EXAMPLES = Path(__file__).parent.parent / "examples"
_JOINT_TERMS = "friction,viscous,armature,delay"
_FR3_CHUNKS = (
    "{name: a, role: train, start: 0, end: 4, stiffness: 120, damping: 10},"
    "{name: b, role: validation, start: 4, end: 8, stiffness: 80, damping: 4},"
    "{name: c, role: train, start: 8, end: 12, stiffness: 60, damping: 3},"
    "{name: d, role: test, start: 12, end: 16, stiffness: 40, damping: 2}"
)


def campaigns(data: Path) -> dict[str, tuple[list[object], str]]:
    """By name: the options of `sysid fit`, and the plain model's families."""
    go2, so101, servo, pendulum = (data / name for name in ("go2", "so101", "xl330", "double_pendulum"))
    trained = ("chirp_sweep", "prbs_excitation", "step_response", "friction_gravity")
    in_the_air = ("fast_transitions", "square_pattern", "symmetric_motion")
    runs = [pendulum / f"trajectory_0{number}.csv" for number in (1, 2, 3, 5)]

    def files(robot: Path, train: list[Path], test: list[Path], *more: object) -> list[object]:
        return [*more, "--robot", robot, "--train", *train, *(["--test", *test] if test else [])]

    return {
        **{
            f"go2-{name}": (files(go2 / "go2.xml", [go2 / log], [go2 / "xing_traj_8.npz"]), f"{_JOINT_TERMS},gain")
            for name, log in (("xing", "xing_traj_0.npz"), ("iit", "iit_2026-04.npz"))
        },
        "so101": (
            files(
                so101 / "so101_new_calib.xml",
                [so101 / name for name in trained],
                [so101 / name for name in in_the_air],
                "--mapping",
                so101 / "mapping.yaml",
            ),
            f"{_JOINT_TERMS},stiffness,damping",
        ),
        "xl330": (
            files(servo / "bench.xml", sorted(servo.glob("kp[18]00*")), sorted(servo.glob("kp400*"))),
            f"{_JOINT_TERMS},motor",
        ),
        **{
            f"pendulum-{run.stem[-2:]}": (
                files(
                    pendulum / "acrobot.urdf",
                    [each for each in runs if each != run],
                    [run],
                    "--mapping",
                    pendulum / "mapping.yaml",
                ),
                "friction,viscous,armature,inertia",
            )
            for run in runs
        },
        "fr3": (
            files(
                data / "fr3/fr3.xml",
                [data / "fr3/sysid_run1.npz"],
                [],
                "align=-0.02",
                f"recordings.sysid_run1.chunks=[{_FR3_CHUNKS}]",
                "--mapping",
                _EXAMPLES / "fr3/mapping.yaml",
            ),
            f"{_JOINT_TERMS},gain",
        ),
        "widowx": (
            files(data / "widowx/wx200.urdf", [data / "widowx/waist_diagnostics.bag"], []),
            f"{_JOINT_TERMS},stiffness,damping",
        ),
    }


def fitted(options: list[object]) -> str:
    """Position RMSE in mrad on the test logs, or with none on the held-out data; the trust; and what was fitted."""
    with tempfile.TemporaryDirectory() as folder:
        seconds, gigabytes = measured("fit", folder, *options)
        summary = read_json(Path(folder) / "runs/summary.json")
    before, after = (
        1000 * (summary["test"] or summary["held_out"])[when]["position_rmse"] for when in ("before", "after")
    )
    return (
        f"{before:.3g} > {after:.3g} (training {1000 * summary['train']['after']['position_rmse']:.3g}), "
        f"{summary['trust']['level']}, {seconds:.0f} s, {gigabytes:.1f} GB: "
        f"{' '.join(summary['parameters'])}"
    )


if __name__ == "__main__":
    for name, (options, families) in campaigns(Path(sys.argv[1])).items():
        if name.startswith(tuple(sys.argv[2:]) or ""):
            print(
                f"{name}\n  default {fitted(options)}\n  plain   {fitted([*options, '--identify', families])}",
                flush=True,
            )
