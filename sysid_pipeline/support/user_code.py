"""Load a user's Python file or module."""

import sys
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from types import ModuleType

from sysid_pipeline.support.errors import InputError, first_line


def load_module(name: str, key: str = "plugins") -> ModuleType:
    """`name` is a file that ends in .py, or a module's name. A file is run once for each content that it has.

    `key` is that of the config which names it.
    """
    try:
        return _load_file(Path(name)) if name.endswith(".py") else import_module(name)
    except Exception as error:  # it is the user's own code
        kind = "plugin" if key == "plugins" else "file"
        cause = f"this {kind} cannot be loaded ({type(error).__name__}: {first_line(error)})"
        raise InputError(name, cause, f"Correct it, or take it out of `{key}`.", key=key) from error


def _load_file(file: Path) -> ModuleType:
    source = file.read_bytes()
    name = f"sysid_plugin_{sha256(source).hexdigest()[:16]}"
    if name not in sys.modules or not Path(str(sys.modules[name].__file__)).is_file():
        module = ModuleType(name)
        module.__file__ = str(file.resolve())
        sys.modules[name] = module
        try:
            exec(compile(source, module.__file__, "exec"), vars(module))  # importing it would write beside it
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
