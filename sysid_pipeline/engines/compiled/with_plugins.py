"""Print a kernel's LLVM IR with the user's effects in it. Arguments: its module, 0 or 1 for dual, and plugins."""

import sys

from sysid_pipeline.actuator.registry import add_effect
from sysid_pipeline.engines.compiled.machine_code import kernel_source
from sysid_pipeline.support.user_code import load_module

if __name__ == "__main__":
    module, dual, *plugins = sys.argv[1:]
    for plugin in plugins:
        add_effect(load_module(plugin).EFFECT, plugin)
    print(kernel_source(module, dual == "1"))
