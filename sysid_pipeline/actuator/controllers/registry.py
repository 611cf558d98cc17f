"""Which law a log is replayed with."""

from sysid_pipeline.actuator.controllers.cartesian import CartesianImpedance
from sysid_pipeline.actuator.controllers.law import ControlLaw
from sysid_pipeline.actuator.controllers.users import UsersLaw
from sysid_pipeline.model.controller import Cartesian, Controller
from sysid_pipeline.model.recording import Recording
from sysid_pipeline.model.robot import Robot


def law_for(robot: Robot, settings: Controller, data: Recording) -> ControlLaw:
    """The config's. Without one, a log whose only targets are poses has Cartesian impedance, and any other joint PD."""
    if data.replays_effort:
        return ControlLaw(robot, data)
    if settings.file:
        return UsersLaw(robot, data, settings.file)
    if settings.cartesian or ("pose_command" in data.channels and "position_command" not in data.channels):
        return CartesianImpedance(robot, data, settings.cartesian or Cartesian())
    return ControlLaw(robot, data)
