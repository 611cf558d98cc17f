"""What a log means, found by regressions before any physics is fitted.

Channels check each other: velocity is position's slope, effort is the PD law's output, and the drive's effort balances
the robot's dynamics. A hypothesis is one file with a function `test(evidence) -> Reading | None`, and one line in
`registry.py`.
"""
