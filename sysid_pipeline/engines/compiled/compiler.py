"""Compile a kernel with Numba once, keep its machine code, and load that without importing Numba.

Numba's own cache would cost every process over a second, and stays stale when a callee in another file changes.
"""

import ctypes
import hashlib
import os
import platform
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

import llvmlite
import llvmlite.binding as llvm

from sysid_pipeline.engines.compiled import layout
from sysid_pipeline.model.recording import SETTINGS
from sysid_pipeline.support.errors import SysidError
from sysid_pipeline.support.storage import cache_folder, write_bytes

_ENTRY = "sysid_run_slab"
_SHARED_RECORDS = (layout.Drives, layout.Schedule, layout.Joints, layout.Slab)
_COMPILING = threading.Lock()
_DIGEST_BYTES = 32
_loaded: list[Any] = []  # execution engines own their machine code, so they must outlive every call


def _cpu() -> tuple[str, str]:
    """This CPU's name and features, or those that Numba's own variables ask for."""
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return llvm.get_host_cpu_name(), ""


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = _cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(
        cpu=name, features=features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def _machine_code(module_name: str, dual: bool) -> bytes:
    from numba import cfunc, types

    from sysid_pipeline.engines.compiled.lanes import LanesType

    def field_type(annotation: Any) -> Any:
        if annotation in (int, float):
            return types.int64 if annotation is int else types.float64
        _, kind, *shape = get_args(annotation)
        element = {"int": types.int64, "float": types.float64, "lanes": LanesType(dual)}[kind]
        for length in reversed(shape):
            element = types.UniTuple(element, length)
        return types.CPointer(element)

    engine = import_module(module_name)
    records = [
        types.NamedTuple([field_type(each) for each in record.__annotations__.values()], record)
        for record in (*_SHARED_RECORDS, *engine.RECORDS)
    ]
    compiled = cfunc(types.void(*map(types.CPointer, records)), error_model="numpy", _nrt=False, forceinline=True)(
        engine.run_slab
    )
    module = llvm.parse_assembly(compiled.inspect_llvm())
    for value in (*module.functions, *module.global_variables):
        if value.name == compiled.native_name:
            value.name = _ENTRY
        elif not value.is_declaration:
            value.linkage = "internal"
    machine = _target_machine()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
    passes.getModulePassManager().run(module, passes)
    needed = [each.name for each in module.functions if each.is_declaration and not each.name.startswith("llvm.")]
    if needed:
        raise SysidError(
            f"The compiled kernel needs {needed}, which only Numba provides. Install the versions in constraints.txt."
        )
    return machine.emit_object(module)


@cache
def _sources() -> bytes:
    package = Path(__file__).parents[2]
    folders = ("actuator", "engines/compiled", "engines/featherstone", "engines/mujoco_steps")
    return b"".join(file.read_bytes() for folder in folders for file in sorted((package / folder).glob("*.py")))


def kernel(module: str, dual: bool = False) -> Callable[..., None]:
    """A module's `run_slab` as a C function of six addresses. It releases the interpreter's lock."""
    with _COMPILING:
        return _kernel(module, dual)


@cache
def _kernel(module: str, dual: bool) -> Callable[..., None]:
    def compiled() -> bytes:
        from sysid_pipeline.support.events import report

        report("compiling an engine's time loop, once for this installation")
        return _machine_code(module, dual)

    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 6)(*_load((module, dual), compiled, [_ENTRY]))


def functions_from_ir(identity: str, source: Callable[[], str], names: Sequence[str]) -> list[int]:
    """The addresses of functions in LLVM IR. `source` is called only if no code is kept for this identity."""
    with _COMPILING:
        return _load(identity, lambda: _target_machine().emit_object(llvm.parse_assembly(source())), names)


def _load(identity: object, compiled: Callable[[], bytes], names: Sequence[str]) -> list[int]:
    key = hashlib.sha256(
        _sources() + repr((identity, SETTINGS, _cpu(), llvmlite.__version__, platform.system())).encode()
    )
    file, code = cache_folder() / "kernels" / f"{key.hexdigest()[:32]}.bin", b""
    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:_DIGEST_BYTES] == hashlib.sha256(stored[_DIGEST_BYTES:]).digest():
            code = stored[_DIGEST_BYTES:]
    if not code:
        code = compiled()
        with suppress(SysidError):  # with nowhere to keep it, each process compiles
            write_bytes(file, hashlib.sha256(code).digest() + code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _loaded.append(engine)
    return [engine.get_function_address(name) for name in names]
