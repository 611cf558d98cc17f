"""From lane code to machine code in memory. Only this and `lanes` use inner parts of Numba and llvmlite."""

import os
from collections.abc import Sequence
from importlib import import_module
from typing import Any, get_args

import llvmlite.binding as llvm

from sysid_pipeline.engines.compiled import layout

ENTRY = "sysid_run_slab"
# LLVM may call these on its own, to fill and copy memory and to grow a Windows stack.
RUNTIME_FUNCTIONS = ("memset", "memcpy", "memmove", "bzero", "__bzero", "__chkstk")
_SHARED_RECORDS = (layout.Drives, layout.Schedule, layout.Joints, layout.Slab)
_loaded: list[Any] = []  # execution engines own their machine code, so they must outlive every call


def cpu() -> tuple[str, str]:
    """This CPU's name and features, or those that Numba's own variables ask for."""
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return llvm.get_host_cpu_name(), ""


def this_machine() -> Any:
    """LLVM's description of this computer, with the settings under which Numba loads its own code."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(
        cpu=name, features=features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True
    )


def kernel_source(module_name: str, dual: bool) -> str:
    """The LLVM IR of a module's `run_slab`, which is its only public function."""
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
            value.name = ENTRY
        elif not value.is_declaration:
            value.linkage = "internal"
    return str(module)


def object_code(source: str, machine: Any, *, optimise: bool) -> bytes:
    """An object file from LLVM IR. It may call nothing outside itself, which only Numba could provide."""
    module = llvm.parse_assembly(source)
    if optimise:
        passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=3))
        passes.getModulePassManager().run(module, passes)
    if needed := [each.name for each in module.functions if each.is_declaration and not each.name.startswith("llvm.")]:
        raise RuntimeError(f"this version of Numba makes it call {', '.join(needed)}")
    return bytes(machine.emit_object(module))


def load(code: bytes, names: Sequence[str]) -> list[int]:
    """The addresses of an object file's functions, once it is in this process."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), this_machine())
    # LLVM ends the process if it cannot link a name, so those that it will look for are looked up first.
    if missing := [name for name in RUNTIME_FUNCTIONS if name.encode() in code and not llvm.address_of_symbol(name)]:
        raise RuntimeError(f"this system has no {', '.join(missing)}")
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _loaded.append(engine)
    return [engine.get_function_address(name) for name in names]
