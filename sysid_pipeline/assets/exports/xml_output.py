"""What the MJCF and URDF exports share."""

import os
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from sysid_pipeline.assets.xml_file import add_comment
from sysid_pipeline.support.storage import write_text


def child(parent: Element, tag: str, first: bool = False) -> Element:
    """The first child with this tag, added in the style of its siblings if there is none."""
    found = parent.find(tag)
    return attach(parent, Element(tag), first) if found is None else found


def attach(parent: Element, element: Element, first: bool = False) -> Element:
    """Add a child element, indented like its siblings."""
    if first or not len(parent):
        element.tail = parent.text
        parent.insert(0, element)
    else:
        element.tail, parent[-1].tail = parent[-1].tail, parent.text
        parent.append(element)
    return element


def seen_from(output: Path, source: Path, address: str) -> str:
    """A path that the source file states, as the output file must state it."""
    if Path(address).is_absolute() or "://" in address or output.resolve().parent == source.resolve().parent:
        return address
    return Path(os.path.relpath(source.resolve().parent / address, output.resolve().parent)).as_posix()


def save(root: Element, comments: list[str], path: Path) -> None:
    """Write an XML model, with its provenance as a comment."""
    add_comment(root, " " + "\n       ".join(comments) + " ")
    write_text(path, ElementTree.tostring(root, encoding="unicode") + "\n")
