"""Write a simulated recording from a scenario file."""

from dataclasses import replace

from sysid_pipeline.campaign.workspace import WorkspaceFiles
from sysid_pipeline.known_truth.scenario import Scenario, record_scenario
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.settings import read_settings_file
from sysid_pipeline.telemetry.canonical import write_canonical
from sysid_pipeline.telemetry.mcap_writer import write_controller_states


def generate(workspace: WorkspaceFiles, name: str) -> None:
    """Writes the recording's `path`, which must not exist."""
    settings = workspace.config.recordings[name]
    controller = workspace.config.robot.controller
    file = workspace.root / str(settings.simulate)
    scenario = Scenario.parse(read_settings_file(file), file)
    robot = workspace.robot(workspace.source_asset)
    if (workspace.root / settings.path).exists():
        raise InputError(settings.path, "a simulated recording would overwrite this file", "Choose another `path`.")
    recording = record_scenario(scenario, robot, controller, name, file)
    if settings.path.endswith(".mcap"):
        write_controller_states(workspace.root / settings.path, recording, scenario.epoch)
    else:
        write_canonical(workspace.root / settings.path, replace(recording, command_shift=0.0))
