"""Run where torch is installed: MODULE CASE.json. Prints the efforts that the module's `Weight` gives."""

import json
import runpy
import sys
from pathlib import Path

import torch

case = json.loads(Path(sys.argv[2]).read_text())
weight = runpy.run_path(sys.argv[1], {"GRAVITY": case["gravity"]})["Weight"]
found = weight(case["bodies"], lambda numbers: torch.tensor(numbers, dtype=torch.float32))(torch.tensor(case["poses"]))
print(json.dumps(found.tolist()))
