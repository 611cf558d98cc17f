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


def _tools(robot: Robot) -> list[str]:
    """The links that two or more joints move. The end of the arm comes first, before a finger that slides on it."""
    ranks = {}
    for index, name in enumerate(robot.link_names):
        slides = [robot.joints[joint].prismatic for joint in robot.joints_above(index)]
        if len(slides) > 1:
            ranks[name] = slides.count(False), -len(slides), index
    return sorted(ranks, key=lambda name: ranks[name], reverse=True)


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
    return describe_robot(robot) | {"choices": choices, "scene": scene, "tools": _tools(robot), "error": None}
