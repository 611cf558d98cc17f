"""Plays a motion through a driver, and owns every safety rule, so that no driver can forget one.

It runs in a process of its own, often in the robot's own Python. So it needs only Python 3.8 and NumPy, and its
modules import nothing of ours but each other. `process.py` is the entry point.
"""
