"""Find and change elements of an MJCF file."""

from pathlib import Path
from xml.etree.ElementTree import Element

from sysid_pipeline.assets.xml_file import numbers_text
from sysid_pipeline.support.arrays import Json
from sysid_pipeline.support.errors import InputError


def set_attributes(element: Element, attributes: Json) -> None:
    """Set attributes from text or numbers."""
    element.attrib |= {
        name: value if isinstance(value, str) else numbers_text(value) for name, value in attributes.items()
    }


def by_name(root: Element, tag: str) -> dict[str, Element]:
    """Bodies or joints. Compiled order is document order, which is how an element with no name was given one."""
    elements = [each for world in root.findall("worldbody") for each in world.iter() if each.tag in (tag, f"free{tag}")]
    return {each.get("name") or f"{tag}{number}": each for number, each in enumerate(elements, int(tag == "body"))}


def named(root: Element, tag: str, name: str, source: Path) -> Element:
    """The element of this kind and name."""
    if (found := by_name(root, tag).get(name)) is None:
        raise InputError(
            source,
            f"{tag} '{name}' is made by <attach> or <replicate>, so it cannot be edited in place",
            "Save the compiled model from MuJoCo and fit that.",
        )
    return found
