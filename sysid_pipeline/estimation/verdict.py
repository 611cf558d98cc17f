"""Whether a result explains the logs. It is decided once, from the written asset's replay, before that is stamped.

Held-out data is judged on every sample that the user has not excluded, and on every logged channel.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from sysid_pipeline.artifacts.scores import Figures, RoleScores, Yardstick, headline, main_channel, main_error
from sysid_pipeline.artifacts.solution import SolutionRecord
from sysid_pipeline.estimation.diagnosis import Leftover
from sysid_pipeline.support.changes import exclude
from sysid_pipeline.support.errors import listing
from sysid_pipeline.support.findings import Finding

NEAR_NOISE = 3.0  # times the noise: an error this small is as good as none. Noise is known only to a factor of two
# Of the error of a guess that needs no model, by role. Public logs of real robots leave 0.02 to 0.6; commands that are
# mistaken for positions leave 1 or more.
_UNEXPLAINED = {"train": 0.75, "validation": 0.9}
# Of the torque itself. The public logs of real arms leave 0.02 to 0.2.
_UNEXPLAINED_TORQUE = {"train": 0.25, "validation": 0.35}
_NO_BETTER_THAN_STILL = 0.7  # of the error of holding a joint still; more explains under half of its variance
_CLEARLY_WORSE = 1.25  # times the source's error
_UNFORESEEN = 4.0  # times the error that the training data leads one to expect on unlike motion
_MOST_OF_IT = 0.75  # of a squared error: without it, the error would be half as large
_MATTERS = 0.05  # of the guess's error
_HELD_OUT_FIX = (
    "Train on motion like that too, with `sysid add --train`, or exclude any time when something touched it."
)


def verdict(
    before: Mapping[str, RoleScores], after: Mapping[str, RoleScores], solution: SolutionRecord
) -> list[Finding]:
    """For the scores of a phase's input and of its result, by role. Any error among the findings refuses it."""
    training = after["train"].get("undisturbed", after["train"])
    if training["diverged"] or after.get("validation", training)["diverged"]:
        return []  # the gate's first rule says so
    found = list(_unexplained(training, training, "train", solution))
    if "validation" not in after or any(finding.severity == "error" for finding in found):
        return found
    held_out = after["validation"]
    if not _moving(held_out):
        cause = "The robot hardly moves in the held-out data, so that proves nothing of the fit."
        return [*found, Finding("held_out_still", "warning", cause, "Hold out a stretch or a log in which it moves.")]
    unexplained = list(_unexplained(held_out, training, "validation", solution))
    if any(finding.severity == "error" for finding in unexplained):
        return [*found, *_or_disturbed(unexplained, held_out, training, solution)]
    return [*(found or unexplained), *_worse_channels(before["validation"], held_out), *_unforeseen(after, solution)]


def unlike_motion(training: RoleScores, solution: SolutionRecord) -> Figures:
    """The errors to expect on motion unlike the training data's. A channel that was not fitted grows as the first."""
    factors = solution.get("unlike_factors")
    if not factors:
        return {}
    usual, expected = next(iter(factors.values())), Figures()
    for key, error in headline(training.get("undisturbed", training)).items():
        channel = key.removesuffix("_rmse").replace("orientation", "pose")
        factor = max(factors.values()) ** 2 if key == "cost" else factors.get(channel, usual)
        expected[key] = None if error is None else factor * error
    return expected


def missing_effect(leftover: Leftover) -> Iterator[Finding]:
    """An error if most of what a search has left follows a cause that no family has. The values have bent to it."""
    if leftover.cause and leftover.cause.fix and leftover.share_of_error > 0.5 and leftover.explained > _MOST_OF_IT:
        cause = f"The robot has something that the model cannot represent. {leftover.sentence}"
        yield Finding("missing_effect", "error", cause, leftover.cause.fix)


def failed_joints(scores: RoleScores, source: RoleScores | None = None) -> list[str]:
    """The moving joints that are replayed no better than by holding them still, or clearly worse than by the source."""
    usual = float(np.median([_error(scores, name) for name in scores["yardsticks"]]))
    failed = []
    for name, yardstick in _moving(scores).items():
        most = _NO_BETTER_THAN_STILL * yardstick["still"]
        if source:
            most = min(most, _CLEARLY_WORSE * _error(source, name) + usual + NEAR_NOISE * yardstick["noise"])
        if _error(scores, name) > most:
            failed.append(name)
    return failed


def is_most_of(joints: Sequence[str], scores: RoleScores) -> bool:
    """Whether they are over half of the joints that move."""
    return 2 * len(joints) > len(_moving(scores))


def share_of_guess(scores: RoleScores, training: RoleScores, role: str, without: Sequence[str] = ()) -> float:
    """The main channel's error over that of a guess which needs no model. The training's guess is the least used."""
    names = [name for name in scores["yardsticks"] if name not in without]
    guesses = [
        _rms([found["guess"] for name, found in of_role["yardsticks"].items() if name not in without])
        for of_role in (scores, training)
    ]
    noise = NEAR_NOISE * float(np.median([scores["yardsticks"][name]["noise"] for name in names] or [0.0]))
    return _rms([_error(scores, name) for name in names]) / max(
        *guesses, noise / _most_unexplained(scores, role), 1e-12
    )


def _rms(errors: Sequence[float]) -> float:
    return float(np.sqrt(np.mean(np.square(errors)))) if errors else 0.0


def _most_unexplained(scores: RoleScores, role: str) -> float:
    return (_UNEXPLAINED if main_channel(scores) == "position" else _UNEXPLAINED_TORQUE)[role]


def _error(scores: RoleScores, joint: str) -> float:
    error = scores["yardsticks"][joint].get("sliding_error", scores["joints"][joint].get("position_rmse"))
    return np.inf if error is None else error


def _moving(scores: RoleScores) -> dict[str, Yardstick]:
    """The joints that move enough, in these chunks, for a replay of them to prove anything."""
    return {
        name: found
        for name, found in scores["yardsticks"].items()
        if found["travel"] is not None and found["still"] > max(2 * NEAR_NOISE * found["noise"], 0.01 * found["travel"])
    }


def _furthest_off(scores: RoleScores, joints: Sequence[str]) -> str:
    worst = sorted(joints or scores["yardsticks"], key=lambda name: -_error(scores, name))[:3]
    places = [(name, scores["yardsticks"][name]) for name in worst]
    return listing(
        (f"{name} at {found['worst_time']:.1f} s of {found['worst_recording']}" for name, found in places), 3
    )


def _unexplained(scores: RoleScores, training: RoleScores, role: str, solution: SolutionRecord) -> Iterator[Finding]:
    """An error if the model is little better than a guess. A few joints that a replay fails on are judged apart.

    In a torque model they are not, since each joint's torque rests on the links of the others.
    """
    failed, data = failed_joints(scores), "training" if role == "train" else "held-out"
    share = share_of_guess(scores, training, role)
    names, them = listing(failed, 4), "it" if len(failed) == 1 else "them"
    if main_channel(scores) == "position":
        causes = "an outside force, a controller that is no PD law, and a model of another robot"
        of_some = f"replays {names} no better than by holding {them} still in the {data} data"
        of_all = f"has {share:.0%} of the {data} error of a robot that just followed its commands"
        share = min(share, share_of_guess(scores, training, role, failed))
    else:
        causes = "an outside force, a joint whose zero or direction is not the model's, and a model of another robot"
        of_some = f"explains less than half of the torque of {names} in the {data} data"
        of_all = f"misses the {data} torque by {share:.0%}"
    fix = (
        f"{solution.get('leftover', '')} It is furthest off on {_furthest_off(scores, failed)}: look at what the robot "
        f"did then. The usual causes are {causes}."
    ).strip()
    if is_most_of(failed, scores) or share > _most_unexplained(scores, role):
        cause = f"The model does not explain the logs: it {of_some if failed else of_all}."
        yield Finding("unexplained", "error", cause, fix)
    elif failed:
        yield Finding("joint_unexplained", "warning", f"The model {of_some}.", fix)


def _or_disturbed(
    found: list[Finding], held_out: RoleScores, training: RoleScores, solution: SolutionRecord
) -> list[Finding]:
    """If only stretches that look disturbed are to blame, the user can say whether they were."""
    calm = held_out.get("undisturbed")
    if calm is None or any(_unexplained(calm, training, "validation", solution)):
        return found
    stretches = listing((f"{start:.1f} to {end:.1f} s of {name}" for name, start, end in held_out["left_out"]), 4)
    cause = f"The model does not explain the held-out data from {stretches}, and explains the rest."
    fix = "If something touched the robot then, or a motor or a sensor was off, exclude that time."
    changes = [replace(exclude([[start, end]]), recording=name) for name, start, end in held_out["left_out"]]
    return [Finding("unexplained", "error", cause, fix, changes=tuple(changes))]


def _worse_channels(before: RoleScores, after: RoleScores) -> Iterator[Finding]:
    """A fit can buy a closer position with torques that the robot never had."""
    old = headline(before)
    for key, error in headline(after).items():
        earlier = old.get(key)
        if key != "cost" and error and earlier and error > _CLEARLY_WORSE * earlier:
            channel = key.removesuffix("_rmse")
            cause = f"The fit makes the held-out {channel} error {error / earlier:.2g} times as large as it was."
            fix = f"Check the {channel}'s scale and meaning in the mapping. If it cannot be trusted, leave it unmapped."
            yield Finding("channel_worse", "error", cause, _HELD_OUT_FIX if channel == main_channel(after) else fix)


def _unforeseen(after: Mapping[str, RoleScores], solution: SolutionRecord) -> Iterator[Finding]:
    """The held-out motion has shown something that the training data did not, so nothing is known of its error."""
    training, held_out = (after[role].get("undisturbed", after[role]) for role in ("train", "validation"))
    expected, error = main_error(unlike_motion(training, solution)), main_error(held_out)
    if not expected or not error or share_of_guess(held_out, training, "validation") <= _MATTERS:
        return
    if error > _UNFORESEEN * expected:
        cause = (
            f"The model does not carry over to the held-out motion: its error there is {error / expected:.0f} times "
            f"what the training data leads one to expect, most of all on {_furthest_off(held_out, ())}."
        )
        yield Finding("unexplained", "error", cause, _HELD_OUT_FIX)
