"""Read a user's XML so that it can be written back with its comments."""

import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers.expat import errors

import numpy as np
from numpy.typing import ArrayLike

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import read_text

_DECLARATION = re.compile(r"<\?xml[^>]*\?>")
_COMMENT = re.compile(r"<!--(.*?)-->", re.DOTALL)


def parse_xml(path: Path, text: str | None = None) -> Element:
    """The root element of the file, or of `text` in its place. Comments from before it become its first children."""
    text = _DECLARATION.sub("", text or read_text(path), count=1)
    # MuJoCo and ROS accept "--" inside a comment, although XML does not.
    text = _COMMENT.sub(lambda match: f"<!--{comment_text(match[1])}-->", text)
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    try:
        root = ElementTree.fromstring(text, parser)
    except ElementTree.ParseError as error:
        fix = (
            "Declare xmlns:xacro in its first element."
            if error.code == errors.codes[errors.XML_ERROR_UNBOUND_PREFIX] and "<xacro:" in text
            else "Correct its syntax."
        )
        raise InputError(path, f"not valid XML ({error})", fix) from None
    default_namespace = re.match(r"\{.*?\}", root.tag)
    for element in root.iter() if default_namespace else ():
        if isinstance(element.tag, str) and default_namespace:
            element.tag = element.tag.removeprefix(default_namespace[0])
    opening = re.search(r"<[A-Za-z]", _COMMENT.sub(lambda match: " " * len(match[0]), text))
    for comment in reversed(_COMMENT.findall(text[: opening.start() if opening else 0])):
        add_comment(root, comment)
    return root


def comment_text(text: str) -> str:
    """Text made safe to stand inside an XML comment."""
    return re.sub(r"-(?=-|$)", "- ", text)


def add_comment(root: Element, text: str) -> None:
    """Put these lines first in the element, as a comment."""
    comment = ElementTree.Comment(comment_text(text))
    comment.tail = root.text
    root.insert(0, comment)


def numbers_text(values: ArrayLike) -> str:
    """Numbers as an XML attribute."""
    return " ".join(f"{value:.12g}" for value in np.ravel(values))
