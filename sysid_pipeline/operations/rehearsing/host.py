"""Runs a user's policy or network, in the user's own Python. It needs NumPy, and nothing of this package.

Each line of JSON that it reads names a method and its arguments. It answers with a line that has `result` or `error`.
"""

import json
import os
import runpy
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

_STATED = ("stiffness", "damping", "returns_pose", "returns_torque", "clip_targets")


class PythonClass:
    """A file with a class `Policy`."""

    def __init__(self, file: Path) -> None:
        sys.path.insert(0, str(file.parent))
        self.kind = runpy.run_path(str(file))["Policy"]

    def describe(self) -> dict[str, Any]:
        """What it says of itself."""
        policy = self.kind()
        stated = {name: getattr(policy, name) for name in _STATED if getattr(policy, name, None) is not None}
        return {"period": policy.period, "joints": list(policy.joints), "start": policy.start, **stated}

    def start(self) -> None:
        """Before each rollout."""
        self.policy = self.kind()

    def act(self, state: dict[str, Any]) -> Any:
        """Its commands."""
        arrays = {name: np.array(value) if isinstance(value, list) else value for name, value in state.items()}
        return np.array(self.policy(SimpleNamespace(**arrays)), dtype=float)


class Onnx:
    """Inputs after the first are a recurrent network's memory, which its outputs after the first renew."""

    def __init__(self, file: Path) -> None:
        if find_spec("onnxruntime") or not find_spec("onnx"):
            os.environ["ORT_DISABLE_TELEMETRY"] = "1"
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            self.network = onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"])
            self.metadata = self.network.get_modelmeta().custom_metadata_map
            shapes = {entry.name: entry.shape for entry in self.network.get_inputs()}
        else:  # mjlab installs only this
            import onnx.reference

            model = onnx.load(file)
            self.network = onnx.reference.ReferenceEvaluator(model)
            self.metadata = {entry.key: entry.value for entry in model.metadata_props}
            shapes = {
                entry.name: [size.dim_value or None for size in entry.type.tensor_type.shape.dim]
                for entry in model.graph.input
            }
        self.shapes = {name: [size if isinstance(size, int) else 1 for size in shape] for name, shape in shapes.items()}

    def describe(self) -> dict[str, Any]:
        """Its metadata, and how many observations it takes."""
        return {"metadata": self.metadata, "inputs": next(iter(self.shapes.values()))[-1]}

    def start(self) -> None:
        """Before each rollout."""
        self.memory = [np.zeros(shape, np.float32) for shape in list(self.shapes.values())[1:]]

    def act(self, seen: list[float]) -> Any:
        """Its action."""
        action, *self.memory = self.network.run(
            None, dict(zip(self.shapes, [np.array([seen], np.float32), *self.memory]))
        )
        return action


class TorchScript:
    """A module that `torch.jit.save` wrote. It keeps any memory itself."""

    def __init__(self, file: Path) -> None:
        import torch

        torch.set_num_threads(1)
        self.torch, self.file = torch, file

    def describe(self) -> dict[str, Any]:
        """It says nothing of itself."""
        return {"metadata": {}, "inputs": None}

    def start(self) -> None:
        """Before each rollout."""
        self.network = self.torch.jit.load(str(self.file), map_location="cpu").eval()

    def act(self, seen: list[float]) -> Any:
        """Its action."""
        with self.torch.no_grad():
            return self.network(self.torch.tensor([seen], dtype=self.torch.float32))


def serve(file: Path) -> None:
    """Until the input ends. Whatever the user's code prints goes to the standard error."""
    answers, hosted = os.fdopen(os.dup(1), "w", encoding="utf-8"), None
    os.dup2(2, 1)
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        try:
            hosted = hosted or {".py": PythonClass, ".onnx": Onnx}.get(file.suffix.lower(), TorchScript)(file)
            answer = json.dumps({"result": getattr(hosted, method)(*arguments)}, default=lambda array: array.tolist())
        except Exception as error:
            answer = json.dumps(
                {"error": type(error).__name__, "message": (str(error).strip() or "\n").splitlines()[-1]}
            )
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    del sys.path[0]  # where this package's modules could hide the user's
    serve(Path(sys.argv[1]))
