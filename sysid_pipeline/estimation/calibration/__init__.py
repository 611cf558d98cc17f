"""From poses of a tool to the robot's geometry. docs/calibration.md has the method.

    chain.py        the joints that move the measured link, and the slopes of its pose
    terms.py        the values that can be fitted, with their priors
    residual.py     the tool's predicted pose against what is known of it; tracker_frame.py gives it a start
    fit.py          the most probable values, with the sizes of the noise and of the priors
    checks.py       what stops a calibration before it is fitted
    zeros.py        a first fit, and any joint with the wrong sign
    slips.py        the poses at which the tool was not where the others say
    search.py       which terms the poses support
    intervals.py    what the poses determine
    advice.py       the error to expect elsewhere, and which poses to add
    solution.py     all of that, as a phase's record
    scores.py       a written asset's error
    verdict.py      whether that is a model of this robot
    conclusions.py  what the user is told

Poses have no time, so nothing here replays. The prior, the gate's rules and the artifacts are those of any fit.
"""
