"""The result for other tools. To add a target, write a module of its name and list it in `EXPORTS`.

The module has `write(result, path)`, which returns what the target cannot represent as phrases for the user, and
`SUPPORTS`, the actuator's features that it can hold, or None for all. It is given a model refitted without the others.
"""

EXPORTS = ("usd", "mjcf", "urdf", "isaaclab", "mjlab", "ranges", "controller", "bam")
