"""A URDF's elements, with any xacro macros expanded by the `xacro` library."""

import io
import itertools
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from sysid_pipeline.assets.xml_file import parse_xml
from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.storage import read_document

_MAX_ELEMENTS = 15_000
_EXPANDING = threading.Lock()  # the library keeps its state in globals
_MISSING = Path("/missing_package")  # where a package that was not found is said to be
_SEARCH_PATHS = ("AMENT_PREFIX_PATH", "ROS_PACKAGE_PATH")


def parse_urdf(path: Path) -> tuple[Element, list[Path]]:
    """The root element, and the other files that its macros read."""
    root = parse_xml(path)
    if path.suffix.lower() != ".xacro" and not any("xacro" in str(element.tag) for element in root.iter()):
        return root, []
    import xacro

    with _EXPANDING, _without_ros(path), redirect_stderr(io.StringIO()):
        try:
            xacro.init_stacks(str(path.resolve()))
            xacro.process_doc(document := xacro.parse(io.BytesIO(read_document(path).lstrip())), mappings={})
        except Exception as error:  # expressions are Python, and can raise anything
            fix = "Correct it, give each xacro:arg a default, or expand it yourself: xacro IN NAME:=VALUE > OUT.urdf."
            unread = getattr(getattr(error, "exc", None) or error.__context__, "filename", None)
            if unread and Path(unread).is_relative_to(_MISSING):
                package = Path(unread).relative_to(_MISSING).parts[0]
                fix = f"Put it beside this one, or on {' or '.join(_SEARCH_PATHS)}."
                raise InputError(path, f"it needs the package {package}, which was not found", fix) from None
            raise InputError(path, f"xacro cannot expand it ({first_line(error)})", fix) from None
        return parse_xml(path, document.toxml("utf-8")), list(map(Path, xacro.all_includes))


@contextmanager
def _without_ros(path: Path) -> Iterator[None]:
    """Every use of xacro's private parts. It has no public way to find a package, or to bound its work."""
    import xacro
    from xacro import substitution_args

    evaluate, calls, find = xacro.eval_all, itertools.count(), partial(_package_folder, path)

    def counted(*arguments: Any) -> Any:
        if next(calls) > _MAX_ELEMENTS:
            raise OverflowError(f"it expands to more than the limit of {_MAX_ELEMENTS:,} elements")
        return evaluate(*arguments)

    replacements: list[tuple[dict[str, Any], str, Any]] = [
        (vars(xacro), "all_includes", []),
        (vars(xacro), "eval_all", counted),
        (vars(substitution_args), "_eval_find", find),
        (substitution_args._eval_dict, "find", find),
    ]
    with ExitStack() as restoring:
        for names, name, value in replacements:
            restoring.callback(names.update, {name: names[name]})
            names[name] = value
        yield


def _package_folder(path: Path, name: str) -> str:
    """`$(find NAME)` without ROS: a folder of that name around the file, or on ROS's search paths."""
    above = list(path.resolve().parents)
    named = [
        folder
        for folder in above
        if (folder / "package.xml").is_file() and parse_xml(folder / "package.xml").findtext("name", "").strip() == name
    ]
    roots = [Path(each) for key in _SEARCH_PATHS for each in os.environ.get(key, "").split(os.pathsep) if each]
    places = [*named, *(folder / part / name for folder in [*above, *roots] for part in ("", "share"))]
    nested = (
        manifest.parent
        for root in os.environ.get("ROS_PACKAGE_PATH", "").split(os.pathsep)
        if root
        for manifest in sorted(Path(root).rglob("package.xml"))
        if parse_xml(manifest).findtext("name", "").strip() == name
    )
    # One that only a mesh or a Gazebo plug-in needs may be absent.
    return str(next((place for place in itertools.chain(places, nested) if place.is_dir()), _MISSING / name))
