"""Run by mjlab's own interpreter: `linear` or a public policy's folder, and OUTPUT. Packs it as a trainer would."""

import json
import sys
from pathlib import Path

import onnx
import torch
import yaml
from mjlab.rl.exporter_utils import attach_metadata_to_onnx

source, output = sys.argv[1:]
if source == "linear":
    layer = torch.nn.Linear(3, 3)
    layer.load_state_dict({"weight": -0.5 * torch.eye(3), "bias": torch.full((3,), 0.2)})
    torch.jit.save(torch.jit.script(layer), output)
else:
    settings = yaml.safe_load((Path(source) / "policy.yaml").read_text())
    onnx.save(onnx.load(Path(source) / "policy.onnx"), output)
    names = ["base_lin_vel", "base_ang_vel", "projected_gravity", "command", "joint_pos", "joint_vel", "actions"]
    metadata = {
        "run_path": "local",
        "joint_names": settings["mjw_joint_names"],
        "joint_stiffness": settings["mjw_joint_stiffness"],
        "joint_damping": settings["mjw_joint_damping"],
        "default_joint_pos": settings["mjw_joint_pos"],
        "command_names": ["twist"],
        "observation_names": names,
        "observation_terms_scale": [1.0] * len(names),
        "observation_terms_flatten_history_dim": [True] * len(names),
        "observation_terms_history_length": [0] * len(names),
        "observation_terms_clip": [[float("-inf"), float("inf")]] * len(names),
        "action_scale": settings["action_scale"],
    }
    attach_metadata_to_onnx(output, metadata)
print(json.dumps({}))
