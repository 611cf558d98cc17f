"""How a first `sysid fit` ends on logs with one or two random faults, and how often a clean log raises an alarm.

Usage: python -m benchmarks.first_attempts DATASETS [COUNT [FIRST_SEED]]. A tenth of the faulty logs are the real
Go2's, a tenth the real SO-101's, and the rest simulated. There are half as many clean ones, all simulated.
"""

import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.faulty_logs import IN_THE_LOG, IN_THE_ROBOT, Case, make_case, real_logs, right_codes
from benchmarks.harness import fit_in_process
from sysid_pipeline import Workspace
from sysid_pipeline.artifacts.summary import Summary
from sysid_pipeline.assets.formats import load_robot
from sysid_pipeline.telemetry.loading import load_recording
from sysid_pipeline.telemetry.mapping import Mapping, joint_facts
from sysid_pipeline.telemetry.reading.registry import read_meaning

_ALARMS = {code for kind in (*IN_THE_LOG, *IN_THE_ROBOT) for code in right_codes(kind)}
_AS_GOOD = 1.25  # times the error of a fit to the clean log


def _holds_the_truth(case: Case, summary: Summary) -> bool:
    """No value is outside its interval and over 10% off."""
    return all(
        entry["low"] <= true <= entry["high"] or abs(entry["value"] / true - 1) < 0.1
        for term, by_joint in case.truth.items()
        for joint, true in by_joint.items()
        if (entry := summary["parameters"].get(term, {}).get(joint))
    )


def _clean(datasets: Path, name: str, folder: Path) -> Case:
    (folder / "clean").mkdir()
    return make_case(0, 0, folder / "clean", (name, real_logs(datasets)[name]))


def clean_error(datasets: Path, name: str) -> float:
    """In rad, of a fit to a real log as it is."""
    with tempfile.TemporaryDirectory() as scratch:
        case, start = _clean(datasets, name, Path(scratch)), time.perf_counter()
        fit_in_process(root := Path(scratch) / "work", case.robot, case.log)
        whole = time.perf_counter() - start
        print(f"{name}: reading takes {_read(case)[1] / whole:.0%} of a campaign of {whole:.0f} s", flush=True)
        error = float(Workspace(root).evaluate(case.log)["position_rmse"])
        print(f"{name}: the clean fit's error is {error:.4g} rad", flush=True)
        return error


def outcome(datasets: Path, seed: int) -> str | tuple[str, float]:
    """`right`, `named`, `misnamed` or `wrong`; or a real log's name, and its fit's error on that log as it was."""
    real = list(real_logs(datasets).items())[seed // 2 % 10] if seed // 2 % 10 < 2 else None
    ended: str | tuple[str, float]
    with tempfile.TemporaryDirectory() as scratch:
        case = make_case(seed, 1 + seed % 2, Path(scratch), real)
        codes = _read(case)[0] if real else []
        if all(right_codes(fault.kind) & set(codes) for fault in case.faults):
            ended = "named"  # a real log takes minutes to fit
        else:
            summary = fit_in_process(root := Path(scratch) / "work", case.robot, case.log)
            codes = [each["code"] for each in summary["findings"]]
            if not summary["accepted"]:
                ended = "named" if any(codes[0] in right_codes(fault.kind) for fault in case.faults) else "misnamed"
            elif real:
                ended = (
                    case.name,
                    Workspace(root).evaluate(_clean(datasets, case.name, Path(scratch)).log)["position_rmse"],
                )
            else:
                ended = "right" if _holds_the_truth(case, summary) else "wrong"
    print(f"{ended}: seed {seed}, {case.name}, {[each.kind for each in case.faults]}, {codes[:3]}", flush=True)
    return ended


def _read(case: Case) -> tuple[list[str], float]:
    """The alarms, and the seconds that finding them took."""
    robot = load_robot(case.robot)
    recording, _ = load_recording(case.log, Mapping(), joint_facts(robot))
    start = time.perf_counter()
    findings = read_meaning(recording, joint_facts(robot), robot).findings
    alarms = [each.code for each in findings if each.severity == "error" or each.code in _ALARMS]
    return alarms, time.perf_counter() - start


def false_alarm(seed: int) -> bool:
    """On a clean simulated log."""
    with tempfile.TemporaryDirectory() as scratch:
        if alarms := _read(make_case(seed, 0, Path(scratch)))[0]:
            print(f"false alarm: seed {seed}, {alarms}", flush=True)
    return bool(alarms)


if __name__ == "__main__":
    datasets, (count, first) = Path(sys.argv[1]), (*map(int, sys.argv[2:]), *(200, 0)[len(sys.argv) - 2 :])
    with ProcessPoolExecutor(2) as pool:
        clean = {name: pool.submit(clean_error, datasets, name) for name in real_logs(datasets)}
        ends = Counter(
            each if isinstance(each, str) else "right" if each[1] < _AS_GOOD * clean[each[0]].result() else "wrong"
            for each in pool.map(partial(outcome, datasets), range(first, first + count))
        )
        alarms = sum(pool.map(false_alarm, range(first + count, first + count + count // 2)))
    print(f"of {count} faulty logs: {dict(ends)}; of {count // 2} clean ones, {alarms} raise an alarm")
