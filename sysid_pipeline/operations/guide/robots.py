"""The chosen robot, as the page shows it."""

from sysid_pipeline.actuator.transmissions.settings import with_transmissions
from sysid_pipeline.assets.formats import ReadOptions, Selection, kind_of, load_robot
from sysid_pipeline.assets.visuals import read_visuals
from sysid_pipeline.campaign.config.schema import RobotConfig
from sysid_pipeline.model.robot import Robot
from sysid_pipeline.operations.guide.project import Project
from sysid_pipeline.operations.inspect import describe_robot
from sysid_pipeline.report.scene import scene_of
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError

_MOST_FACES = 100_000


def settings_of(project: Project) -> RobotConfig:
    """The robot's settings, which must have been chosen."""
    if (settings := project.robot) is None:
        raise InputError(project.root, "no robot is chosen", "Choose a USD, MJCF or URDF file.", key="robot.path")
    return settings


def read_robot(project: Project, settings: RobotConfig) -> Robot:
    """The user's own file, on its mount."""
    selection = Selection(prim=settings.prim, variants=settings.variants)
    robot = load_robot(project.root / settings.path, ReadOptions(selection))
    return with_transmissions(robot, settings.transmissions).tilted(settings.base_rpy)


def robot_view(project: Project, settings: RobotConfig) -> Json:
    """`sysid inspect`, with a `scene`. A stage with `choices` is returned even if the present one is an `error`."""
    file = project.root / settings.path
    choices: Json = {"prims": [], "variants": {}}
    if kind_of(file) == "usd":
        from sysid_pipeline.assets.usd.choices import stage_choices

        choices = stage_choices(file, settings)
    try:
        robot = read_robot(project, settings)
    except InputError as error:
        if len(choices["prims"]) < 2 and not choices["variants"]:
            raise
        return {"choices": choices, "error": error.to_json()}
    scene = scene_of(robot, read_visuals(file, settings, robot), _MOST_FACES)
    # The links that a calibration can be about, with those at the end of the longest chain first.
    moved = {name: len(robot.joints_above(index)) for index, name in reversed(list(enumerate(robot.link_names)))}
    tools = sorted((name for name in moved if moved[name] > 1), key=lambda name: -moved[name])
    return describe_robot(robot) | {"choices": choices, "scene": scene, "tools": tools, "error": None}
