"""Run the commands of the guides on the public recordings, and renew their printed output and pictures.

A `console` block has commands after `$ `, each followed by what it prints. Output that ends in a line `...` is an
excerpt, and is renewed to the same number of lines.
Usage: python -m benchmarks.manual DATASETS [FIRST_GUIDE...]
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.browser import chromium, serving
from sysid_pipeline import Workspace

DOCS = Path(__file__).parent.parent / "docs"
# The guides that are followed in one folder, in order.
SERIES = (
    ("no-log",),
    ("so101",),
    ("ros",),
    ("unitree", "drift", "teams"),
    ("walking",),
    ("compensation",),
    ("troubleshooting",),
    ("calibration",),
)
# By guide: the workspace and the recording that its picture shows.
_PICTURED = {"no-log": ("arm", "log"), "so101": ("arm", "square_pattern"), "ros": ("arm", "waist_diagnostics")}
_PICTURED |= {"unitree": ("legs", "xing_traj_8"), "walking": ("trot", "trot")}
_PICTURED |= {"compensation": ("gen3_arm", "opti_traj_testing2")}
_BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_SECONDS_SHOWN = 4.0


def commands_of(guide: str) -> Iterator[tuple[str, str]]:
    """Each command, with the output that the guide shows."""
    for block in _BLOCK.findall((DOCS / f"{guide}.md").read_text()):
        yield from _COMMAND.findall(block)


def prepared(folder: Path, datasets: Path) -> Path:
    """The folder in which a guide's paths are right."""
    for each in (*datasets.iterdir(), DOCS.parent / "examples"):
        (folder / each.name).symlink_to(each.resolve())
    return folder


def printed(command: str, folder: Path) -> str:
    """What a command ends with, and its exit status unless that is 0."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", command], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    text = done.stdout + done.stderr[done.stderr.find("error:") :] * ("error:" in done.stderr)
    for place in (folder, *(each.resolve().parent for each in folder.iterdir() if each.is_symlink())):
        text = text.replace(f"{place}/", "")
    lines = [line.rstrip() for line in text.strip("\n").splitlines()]
    return "".join(f"{line}\n" for line in lines + [f"[exit status {done.returncode}]"] * bool(done.returncode))


def as_long_as(shown: str, output: str) -> str:
    """`output`, cut where the guide cuts what it has `shown` so far. The exit status always stays."""
    shown_lines, lines = shown.splitlines(keepends=True), output.splitlines(keepends=True)
    if "...\n" not in shown_lines:
        return output
    status = [line for line in lines[-1:] if line.startswith("[exit status")]
    return "".join([*lines[: shown_lines.index("...\n")], "...\n", *status])


def _draw(root: Path, recording: str, file: Path) -> None:
    """The joint that the original model replays worst, where the fit has not seen it."""
    from matplotlib.figure import Figure

    by_torque = bool(Workspace(root).summary()["torque_errors"])
    quantity, error_unit, factor = ("torque, N m", "N m", 1) if by_torque else ("position, rad", "mrad", 1000)
    frame = Workspace(root).traces(recording, "effort" if by_torque else "position")
    frame = frame[frame.role != "train"]
    frame = frame[frame.time < frame.time.min() + _SECONDS_SHOWN]
    joint = ((frame.before - frame.measured) ** 2).groupby(frame.joint).mean().idxmax()
    frame, figure = frame[frame.joint == joint], Figure((9, 3.4), layout="constrained")
    motion, error = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    motion.plot(frame.time, frame.measured, color="0.75", linewidth=4, label="the robot's log")
    for column, label, colour in (("before", "original model", "C1"), ("after", "fitted model", "C0")):
        motion.plot(frame.time, frame[column], color=colour, linewidth=1.2, label=label)
        error.plot(frame.time, factor * (frame[column] - frame.measured), color=colour, linewidth=1.2)
    motion.set_ylabel(quantity)
    motion.set_title(f"{joint}, on motion that the fit never saw", loc="left", fontsize="medium")
    error.set(xlabel="time, s", ylabel=f"error, {error_unit}")
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(file, dpi=90)


def _photograph(root: Path) -> None:
    with serving(root) as served, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 860})
        page.goto(served.address)
        page.locator(".plot").first.wait_for()
        page.locator("nav .done").nth(5).wait_for()
        page.screenshot(path=DOCS / "pictures" / "page.png")


def renew(guide: str, folder: Path) -> None:
    def rerun(block: re.Match[str]) -> str:
        commands = _COMMAND.findall(block[0])
        return "".join(f"$ {command}\n{as_long_as(shown, printed(command, folder))}" for command, shown in commands)

    (DOCS / f"{guide}.md").write_text(_BLOCK.sub(rerun, (DOCS / f"{guide}.md").read_text()))
    if guide in _PICTURED:
        _draw(folder / _PICTURED[guide][0], _PICTURED[guide][1], DOCS / "pictures" / f"{guide}.png")
    if guide == "unitree":
        _photograph(folder / _PICTURED[guide][0])


if __name__ == "__main__":
    for series in (each for each in SERIES if each[0] in (sys.argv[2:] or each)):
        with tempfile.TemporaryDirectory() as scratch:
            prepared(Path(scratch), Path(sys.argv[1]))
            for name in series:
                renew(name, Path(scratch))
