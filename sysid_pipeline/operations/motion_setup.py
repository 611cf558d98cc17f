"""What a motion was designed for. It is clear of collisions for that robot, mount and scene, and for no other."""

from pathlib import Path

from sysid_pipeline.assets.formats import Selection, robot_files
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError, listing
from sysid_pipeline.support.storage import plain, sha256

DESIGN_AGAIN = "Design the motion again."


class MountedRobot(Selection):
    """Which robot of a file is meant, and how its base is turned: roll, pitch and yaw in rad."""

    base_rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @classmethod
    def of(cls, settings: Selection) -> "MountedRobot":
        """From any settings that have these keys among others."""
        return cls(**settings.model_dump(include=set(cls.model_fields)))


def setup_of(robot: Path, mounted: MountedRobot, scene: Path | None) -> Json:
    """A plan's `designed_for`."""
    digests = {"robot_files": _digests(robot), "scene_files": _digests(scene) if scene else {}}
    return plain({"robot": str(robot.resolve())} | mounted.model_dump() | digests)


def _digests(model: Path) -> dict[str, str]:
    return {str(file.resolve()): sha256(file) for file in robot_files(model)}


def require_same_files(folder: Path, plan: Json) -> None:
    """Refuse a motion whose model or scene has changed. The model may be absent, as on the robot's own computer."""
    setup = plan["designed_for"]
    for model, designed in ((setup["robot"], setup["robot_files"]), (plan["scene"], setup["scene_files"])):
        present = _digests(Path(model)) if model and Path(model).is_file() else designed
        changed = [name for name in designed | present if designed.get(name) != present.get(name)]
        if changed:
            raise InputError(folder, f"{listing(changed, 3)} has changed since this motion was designed", DESIGN_AGAIN)


def require_same_robot(folder: Path, plan: Json, robot: Path, mounted: MountedRobot) -> None:
    """Refuse a motion that was designed for another robot, or for this one on another mount."""
    for key, present in plain({"robot": str(robot.resolve())} | mounted.model_dump()).items():
        designed = plan["designed_for"][key]
        if designed != present:
            raise InputError(
                folder, f"it was designed with `{key}` as {designed}, which is now {present}", DESIGN_AGAIN
            )
    require_same_files(folder, plan)
