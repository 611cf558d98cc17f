"""Open a robot file of any supported kind."""

from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Literal

from sysid_pipeline.model.robot import Robot
from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.settings import Settings
from sysid_pipeline.support.storage import refuse_lfs_pointer

Kind = Literal["usd", "mjcf", "urdf"]
USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
XML_SUFFIXES = (".xml", ".mjcf", ".urdf", ".xacro")
_XML_ROOTS: dict[str, Kind] = {"mujoco": "mjcf", "mujocoinclude": "mjcf", "robot": "urdf"}

# Each module has `read(path, options) -> Robot` and `files(path) -> list[Path]`.
READERS: dict[Kind, str] = {"usd": "usd.reader", "mjcf": "mjcf.reader", "urdf": "urdf.reader"}


class Selection(Settings):
    """Which robot of a USD stage is meant."""

    prim: str | None = None
    variants: dict[str, str] = {}  # "SET" on the default prim, or "/Prim/Path:SET", to a variant's name


@dataclass(frozen=True)
class ReadOptions:
    """Which robot of a file to read, and how much of it."""

    selection: Selection = field(default_factory=Selection)
    shapes: bool = False  # read collision geometry even where inertials make it unnecessary
    identified: bool = False  # where an edited attribute disagrees with what the fit wrote, take the fit's value


def is_robot_file(path: Path) -> bool:
    """Judged by the suffix alone."""
    return path.suffix.lower() in USD_SUFFIXES + XML_SUFFIXES


def kind_of(path: Path) -> Kind:
    """`usd`, `mjcf` or `urdf`."""
    if not path.is_file():
        raise InputError(path, "the robot file does not exist", "Check the path.")
    refuse_lfs_pointer(path)
    if path.suffix.lower() in USD_SUFFIXES:
        return "usd"
    if not is_robot_file(path):
        raise InputError(path, "not a robot file", f"Use one of {', '.join(USD_SUFFIXES + XML_SUFFIXES)}.")
    from sysid_pipeline.assets.xml_file import parse_xml

    for element in parse_xml(path).iter():
        if element.tag in _XML_ROOTS:
            return _XML_ROOTS[element.tag]
    raise InputError(path, "has neither a <mujoco> nor a <robot> element", "Give an MJCF or URDF file.")


def load_robot(path: Path, options: ReadOptions | None = None) -> Robot:
    """Read a robot from USD, MJCF or URDF, in SI."""
    return import_module(f"{__package__}.{READERS[kind_of(path)]}").read(path, options or ReadOptions())


def robot_files(path: Path) -> list[Path]:
    """The file and every existing layer, include and mesh that its physics can depend on."""
    found = import_module(f"{__package__}.{READERS[kind_of(path)]}").files(path)
    return [path, *sorted({file.resolve() for file in found if file.is_file()} - {path.resolve()})]
