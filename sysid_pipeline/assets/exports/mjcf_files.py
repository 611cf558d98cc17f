"""The files that an MJCF model names, as its export must name them."""

import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from sysid_pipeline.assets.exports.mesh_files import carry, missing_files
from sysid_pipeline.assets.exports.xml_output import child, seen_from
from sysid_pipeline.assets.mjcf.compile import included_files
from sysid_pipeline.assets.xml_file import parse_xml

# The compiler's setting that holds the folder of each element's files. A model's is named from the main file.
_FOLDERS = dict.fromkeys(("mesh", "hfield", "skin", "flexcomp"), "meshdir") | {"texture": "texturedir", "model": ""}


def _compiler(*roots: Element) -> dict[str, str]:
    return {name: value for root in roots for element in root.findall("compiler") for name, value in element.items()}


def _folder(compiler: dict[str, str], setting: str) -> str:
    return compiler.get(setting, compiler.get("assetdir", ".")) if setting else "."


def _named(root: Element, main: Path, compiler: dict[str, str]) -> Iterator[tuple[Element, str, Path]]:
    """Each element that names a file, the attribute that does, and the file."""
    for element in (each for each in root.iter() if each.tag in _FOLDERS):
        for attribute, name in element.items():
            if attribute.startswith("file") and name:
                name = Path(name).name if compiler.get("strippath") == "true" else name
                yield element, attribute, main.parent / _folder(compiler, _FOLDERS[element.tag]) / name


def _whole_compiler(main: Path) -> dict[str, str]:
    return _compiler(*map(parse_xml, (*included_files(main), main)))


def name_from_main(included: Element, main: Path, file: Path) -> None:
    """MuJoCo also looks beside the included file that names a mesh, which it cannot do once that is inlined."""
    for element, attribute, expected in list(_named(included, main, _whole_compiler(main))):
        beside = file.parent / element.get(attribute, "")
        if not expected.is_file() and beside.is_file():
            folder = main.resolve().parent / _folder(_whole_compiler(main), _FOLDERS[element.tag])
            element.set(attribute, Path(os.path.relpath(beside, folder)).as_posix())


def point_at_source(root: Element, source: Path, output: Path) -> list[str]:
    """Have the model find the source's files from `output`. Returns a phrase for any that are missing."""
    compiler, named = _compiler(root), list(_named(root, source, _compiler(root)))
    for setting in dict.fromkeys(_FOLDERS[element.tag] for element, _, _ in named):
        folder = _folder(compiler, setting)
        if setting and (moved := seen_from(output, source, folder)) != folder:
            child(root, "compiler", first=True)
            root.findall("compiler")[-1].set(setting, moved)
    for element, attribute, _ in named:
        if element.tag == "model":
            element.set(attribute, seen_from(output, source, element.get(attribute, "")))
    return missing_files(file.name for _, _, file in named if not file.is_file())


def files_of_model(model: Path) -> Iterator[Path]:
    """A model's file and every file that it names, present or not."""
    parts = [model, *included_files(model)] if model.is_file() else []
    yield from parts
    for part in parts:
        for element, _, file in _named(parse_xml(part), model, _whole_compiler(model)):
            yield from files_of_model(file) if element.tag == "model" else [file]


def carry_files(root: Element, source: Path, folder: Path) -> list[str]:
    """Copy the model's files into `folder`, and have it name the copies. Returns a phrase for any that are missing."""
    named = list(_named(root, source, _compiler(root)))
    attached = [each for element, _, file in named if element.tag == "model" for each in files_of_model(file)]
    carried = carry([*(file for _, _, file in named), *attached], folder)
    for element, attribute, file in named:
        element.set(attribute, carried.get(file, f"assets/{file.name}"))
    for compiler in root.findall("compiler"):
        for setting in ("meshdir", "texturedir", "assetdir", "strippath"):
            compiler.attrib.pop(setting, None)
    return missing_files(file.name for _, _, file in named if file not in carried)
