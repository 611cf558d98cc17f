"""Compile a kernel with Numba once, keep its machine code, and load that without importing Numba.

Numba's own cache would cost every process over a second, and stays stale when a callee in another file changes.
"""

import ctypes
import hashlib
import os
import platform
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from sysid_pipeline.actuator.effect import Effect, source_of
from sysid_pipeline.actuator.registry import EFFECTS, USER_EFFECTS
from sysid_pipeline.engines.compiled.layout import WIDTH
from sysid_pipeline.model.recording import SETTINGS
from sysid_pipeline.support.errors import SysidError, first_line
from sysid_pipeline.support.events import report
from sysid_pipeline.support.storage import cache_folder, write_bytes

_COMPILING = threading.Lock()
_DIGEST_BYTES = 32


@cache
def _origin() -> bytes:
    """All that the machine code depends on."""
    from sysid_pipeline.engines.compiled.machine_code import cpu

    package = Path(__file__).parents[2]
    folders = ("actuator", "engines/compiled", "engines/featherstone", "engines/mujoco_steps")
    sources = b"".join(file.read_bytes() for folder in folders for file in sorted((package / folder).glob("*.py")))
    versions = [metadata.version(name) for name in ("numba", "llvmlite")]
    return sources + repr((SETTINGS, WIDTH, cpu(), versions, platform.system(), platform.machine())).encode()


def kernel(module: str, dual: bool = False) -> Callable[..., None]:
    """A module's `run_slab` as a C function of six addresses. It releases the interpreter's lock."""
    with _COMPILING:
        return _kernel(module, dual, tuple(EFFECTS[name] for name in USER_EFFECTS))


@cache
def load_failure(module: str) -> str | None:
    """Why a module's `kernel` cannot run on this computer, or None if it can."""
    try:
        kernel(module)
    except Exception as error:  # Numba, LLVM and the system each have errors of their own
        return first_line(error)
    return None


@cache
def _kernel(module: str, dual: bool, user_effects: tuple[Effect, ...]) -> Callable[..., None]:
    from sysid_pipeline.engines.compiled.machine_code import ENTRY, kernel_source

    def source() -> str:
        report("compiling an engine's time loop, once for this installation")
        return _source_with_plugins(module, dual) if user_effects else kernel_source(module, dual)

    steps = [(effect.state, {hook: source_of(step) for hook, step in effect.steps.items()}) for effect in user_effects]
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 6)(
        *_load((module, dual, *steps), source, [ENTRY], optimise=True)
    )


def _source_with_plugins(module: str, dual: bool) -> str:
    """The kernel's modules fix their constants when they are imported, so this needs a process of its own."""
    line = [sys.executable, "-P", "-m", f"{__package__}.with_plugins", module, str(int(dual)), *USER_EFFECTS.values()]
    done = subprocess.run(
        line,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        check=False,
    )
    if done.returncode:
        raise RuntimeError(done.stderr.strip().splitlines()[-1])
    return done.stdout[done.stdout.index("; ModuleID") :]  # a plugin may print as it is loaded


def functions_from_ir(identity: str, source: Callable[[], str], names: Sequence[str]) -> list[int]:
    """The addresses of functions in LLVM IR. `source` is called only if no code is kept for this identity."""
    with _COMPILING:
        return _load(identity, source, names, optimise=False)


def _load(identity: object, source: Callable[[], str], names: Sequence[str], *, optimise: bool) -> list[int]:
    from sysid_pipeline.engines.compiled.machine_code import load, object_code, this_machine

    key = hashlib.sha256(_origin() + repr(identity).encode())
    file, code = cache_folder() / "kernels" / f"{key.hexdigest()[:32]}.bin", b""
    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:_DIGEST_BYTES] == hashlib.sha256(stored[_DIGEST_BYTES:]).digest():
            code = stored[_DIGEST_BYTES:]
    if not code:
        code = object_code(source(), this_machine(), optimise=optimise)
        with suppress(SysidError):  # with nowhere to keep it, each process compiles
            write_bytes(file, hashlib.sha256(code).digest() + code)
    return load(code, names)
