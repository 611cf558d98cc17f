"""The result for other tools. To add a target, write a module of its name with `write(result, path)` and list
it in `EXPORTS`.

`write` returns what the target cannot represent, as phrases for the user.
"""

EXPORTS = ("usd", "mjcf", "urdf", "isaaclab", "mjlab", "ranges")
