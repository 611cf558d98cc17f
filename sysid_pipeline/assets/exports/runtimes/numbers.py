"""The names that an export defines for its robot, which has n joints and D draws."""

from typing import Any

PHYSICS_DT: float  # s
JOINTS: list[str]
VALUES: dict[str, Any]  # each (n, ...)
STEPS: dict[str, Any]
MIXING: Any  # (n, n) from the joints' angles to the drives'; None if they are the same, and so the next
MOTORS: Any  # (n, n) the same, to the motors'
INERTIALS: dict[str, Any]  # by link

# Of the `controller` export.
CARTESIAN: Any
COMPENSATED: Any

# Of a trainer's.
DRIVEN: list[str]
GRAVITY: Any
BODIES: Any
FEET: list[str]
GROUND: dict[str, float]
MODEL: str
DRAWS: dict[str, Any]
