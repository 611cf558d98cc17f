"""Where each external engine is installed, and how."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from sysid_pipeline.support.errors import InputError
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import cache_folder, write_text

_MUJOCO = metadata.version("mujoco-core")  # MuJoCo Warp is handed compiled models, which only this version reads
PACKAGES = {
    "newton": ("newton[sim,onnx]==1.9.*", "newton-usd-schemas", "usd-core"),
    "physx": ("ovphysx==0.7.*", "physx-usd-schemas", "newton-usd-schemas", "numpy"),
    "warp": (f"mujoco-warp=={_MUJOCO.rpartition('.')[0]}.*", f"mujoco-core=={_MUJOCO}"),
}
_LICENCE = (
    "PhysX (the ovphysx package, 1.1 GB) is not open source: "
    "it is under NVIDIA's Omniverse licence, LicenseRef-NVIDIA-Omniverse"
)


def _folder(name: str) -> Path:
    return cache_folder() / "engines" / name


def _python(name: str) -> Path:
    return _folder(name) / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _installed(name: str) -> bool:
    mark = _folder(name) / "installed.txt"
    return _python(name).is_file() and mark.is_file() and mark.read_text().split() == list(PACKAGES[name])


def engine_python(name: str) -> Path:
    """The interpreter of an installed engine's environment."""
    if not _installed(name):
        licence = f" --accept-licence. {_LICENCE}." if name == "physx" else ""
        raise InputError(
            f"engine '{name}'", "it is not installed", f"Install it with: sysid install-engine {name}{licence}"
        )
    return _python(name)


def install(name: str, licence_accepted: bool) -> Path:
    """Create an engine's environment if it is missing, and return its folder."""
    if name == "physx" and not licence_accepted:
        raise InputError(
            "install-engine", _LICENCE, "Read it on the package's page, and if you accept it, add --accept-licence."
        )
    if not _installed(name):
        report(f"installing {', '.join(PACKAGES[name])}")
        uv = shutil.which("uv", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}")
        environment = [sys.executable, "-m", "venv", "--clear", *(["--without-pip"] if uv else []), str(_folder(name))]
        pip = (
            [uv, "pip", "install", "--compile-bytecode", "--python", str(_python(name))]
            if uv
            else [str(_python(name)), "-m", "pip", "install"]
        )
        for command in (environment, [*pip, "--quiet", *PACKAGES[name]]):
            if subprocess.run(command, check=False).returncode:
                raise InputError(
                    _folder(name),
                    f"{name} could not be installed",
                    "Correct what the installer reports above, and run this again.",
                )
        write_text(_folder(name) / "installed.txt", "\n".join(PACKAGES[name]))
    return _folder(name)
