"""The `.msg` files that a user supplies for a bag that embeds none, as bags from ROS 2 Humble do not."""

from pathlib import Path

from sysid_pipeline.support.errors import InputError, first_line
from sysid_pipeline.support.storage import read_document

Definitions = dict[str, str]  # the text of each type, by PACKAGE/msg/NAME


def read_definitions(path: Path) -> Definitions:
    """One `.msg` file, or all below a folder. A file's package is the folder that holds its `msg` folder."""
    from rosbags.typesys import TypesysError, get_types_from_msg

    files = sorted(path.rglob("*.msg")) if path.is_dir() else [path]
    if not files:
        raise InputError(path, "it holds no .msg files", "Give the package's folder, which has msg/NAME.msg.")
    definitions = {}
    for file in map(Path.absolute, files):
        package = next((parent.parent for parent in file.parents if parent.name == "msg"), file.parent)
        name = f"{package.name}/msg/{file.stem}"
        definitions[name] = read_document(file, 1 << 20).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        try:
            get_types_from_msg(definitions[name], name)
        except TypesysError as error:
            raise InputError(file, f"not a message definition ({first_line(error)})", "Correct it.") from None
    return definitions
