"""Run beside Isaac Lab's package: MODULE NAMES... Prints the exported config as Isaac Lab's own classes hold it."""

import inspect
import json
import runpy
import sys

from isaaclab.utils.string import resolve_matching_names

module, names = runpy.run_path(sys.argv[1]), sys.argv[2:]
actuators = {}
for config in module["ACTUATORS"].values():
    config.validate()
    (name,) = resolve_matching_names(config.joint_names_expr, names)[1]
    actuators[name] = {key: value for key, value in vars(config).items() if isinstance(value, int | float)}
events = module["events"]()
for term in events.values():
    function = term.func.__call__ if inspect.isclass(term.func) else term.func
    inspect.signature(function).bind(*[None] * (2 + inspect.isclass(term.func)), **term.params)
    selected = term.params["asset_cfg"]
    resolve_matching_names(selected.joint_names or selected.body_names, names)
print(json.dumps({"actuators": actuators, "events": len(events), "step": module["PHYSICS_DT"]}))
