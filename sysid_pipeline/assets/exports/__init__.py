"""The result for other tools. To add a target, write a module of its name and list it in `EXPORTS`.

The module has `write(result, path)`, which returns what the target cannot represent as phrases for the user;
`SUPPORTS`, the actuator's features that it can hold, or None for all; and `KEEPS`, the same for the parts of a
transmission. It is given a model refitted without the others.
`path` is in a scratch folder, and whatever else is written there goes with it.
"""

EXPORTS = ("usd", "mjcf", "urdf", "isaaclab", "mjlab", "ranges", "controller", "torque", "bam")
# The first is the one that a file gets in an archive. Only a model's format refuses others.
SUFFIXES = {
    "usd": (".usda", ".usdc", ".usd"),
    "mjcf": (".xml", ".mjcf"),
    "urdf": (".urdf", ".xml"),
    "isaaclab": (".py",),
    "mjlab": (".py",),
    "ranges": (".yaml",),
    "controller": (".py",),
    "torque": (".py",),
    "bam": (".json",),
    "runspec": (".json",),
}
