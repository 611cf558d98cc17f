"""Read a user's XML so that it can be written back with its comments."""

import codecs
import io
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers.expat import errors

import numpy as np
from numpy.typing import ArrayLike

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.storage import read_document

_DECLARATION = re.compile(rb"\A<\?xml\s[^>]*\?>")
_COMMENT = re.compile(rb"<!--(.*?)-->", re.DOTALL)
_LOOSE_DASH = r"-(?=-|$)"  # which XML forbids in a comment


def is_utf8(document: bytes) -> bool:
    """Whether MuJoCo can read these bytes as they are."""
    return document == document.decode(errors="ignore").encode()


def parse_xml(path: Path, document: bytes | None = None) -> Element:
    """The root element of the file, or of `document` in its place. Comments before it become its first children."""
    document = (document or read_document(path)).removeprefix(codecs.BOM_UTF8).lstrip()
    # MuJoCo and ROS read UTF-8 whatever a file declares, and accept "--" inside a comment.
    if is_utf8(document):
        document = _DECLARATION.sub(b"", document)
    document = _COMMENT.sub(lambda match: b"<!--%s-->" % re.sub(_LOOSE_DASH.encode(), b"- ", match[1]), document)
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    try:
        nodes = [node for _, node in ElementTree.iterparse(io.BytesIO(document), ("comment", "start"), parser)]
    except ElementTree.ParseError as error:
        undeclared = error.code == errors.codes[errors.XML_ERROR_UNBOUND_PREFIX] and b"<xacro:" in document
        fix = "Declare xmlns:xacro in its first element." if undeclared else "Correct its syntax, and save it as UTF-8."
        raise InputError(path, f"not valid XML ({error})", fix) from None
    except (ValueError, LookupError) as error:
        fix = "Save it as UTF-8, and remove `encoding` from its first line."
        raise InputError(path, f"the encoding that it declares cannot be read ({error})", fix) from None
    root = next(node for node in nodes if isinstance(node.tag, str))
    default_namespace = re.match(r"\{.*?\}", root.tag)
    for element in root.iter() if default_namespace else ():
        if isinstance(element.tag, str) and default_namespace:
            element.tag = element.tag.removeprefix(default_namespace[0])
    for comment in reversed(nodes[: nodes.index(root)]):
        add_comment(root, comment.text or "")
    return root


def comment_text(text: str) -> str:
    """Text made safe to stand inside an XML comment."""
    return re.sub(_LOOSE_DASH, "- ", text)


def add_comment(root: Element, text: str) -> None:
    """Put these lines first in the element, as a comment."""
    comment = ElementTree.Comment(comment_text(text))
    comment.tail = root.text
    root.insert(0, comment)


def numbers_text(values: ArrayLike) -> str:
    """Numbers as an XML attribute."""
    return " ".join(f"{value:.12g}" for value in np.ravel(values))
