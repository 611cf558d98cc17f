"""PhysX on the CPU through ovphysx, with the scene from its own USD importer."""

from importlib import metadata
from typing import Any

import numpy as np
from serving import serve

_TENSORS = ("POSITION", "VELOCITY", "POSITION_TARGET", "VELOCITY_TARGET", "ACTUATION_FORCE")


class PhysxSimulator:
    """See `serving`."""

    def __init__(self) -> None:
        import ovphysx
        import ovstage

        ovphysx.PhysX.set_cpu_mode(True)
        # Handing one small robot to worker threads costs more than stepping it.
        self.physx = ovphysx.PhysX(config=ovphysx.PhysXConfig(num_threads=0))
        self.stage = None
        self.bindings: list[Any] = []
        schemas = metadata.distribution("physx-usd-schemas").locate_file("physx_usd_schemas")
        folders = [f"{schemas}/{module}/resources" for module in ("PhysxSchema", "OmniUsdPhysicsDeformableSchema")]
        ovstage.population.register_usd_schemas([*folders, str(ovphysx.newton_schema_root())])

    def load(self, scene: str, joints: list[str], prismatic: list[bool], timestep: float) -> None:
        """Import a USD scene, and find these joint prims in it."""
        import ovstage
        from ovphysx.types import TensorType

        for binding in self.bindings:
            binding.destroy()
        if self.stage is not None:
            self.physx.wait_task(self.physx.detach_ovstage())
            self.stage.destroy()
        self.stage = stage = ovstage.Stage("sysid")
        ovstage.population.open_usd(stage, scene, ordinal=1, domains=ovstage.PopulationDomain.ALL)
        stage.advance_write_floor(ordinal=1).wait()
        self.physx.wait_task(self.physx.attach_ovstage(stage, read_ordinal=1))
        self.physx.warmup()
        self.physx.wait_all()
        self.bindings = [
            self.physx.create_tensor_binding(pattern="/**", tensor_type=getattr(TensorType, f"ARTICULATION_DOF_{name}"))
            for name in _TENSORS
        ]
        self.dofs = [list(self.bindings[0].dof_names).index(path.rpartition("/")[2]) for path in joints]
        self.buffer = np.zeros(self.bindings[0].shape, dtype=np.float32)
        self.timestep = timestep

    def _write(self, bindings: list[Any], *values: list[float]) -> None:
        for binding, row in zip(bindings, values):
            self.buffer[0, self.dofs] = row
            binding.write(self.buffer)

    def _read(self, binding: Any) -> Any:
        binding.read(self.buffer)
        return self.buffer[0, self.dofs].tolist()

    def reset(self, position: list[float], velocity: list[float]) -> None:
        """Set the joints' state."""
        self._write(self.bindings[:2], position, velocity)

    def step(self, target: list[float], speed: list[float], effort: list[float]) -> Any:
        """One step with these drive targets and added efforts. Returns position and velocity."""
        self._write(self.bindings[2:], target, speed, effort)
        self.physx.step_sync(self.timestep)
        return [self._read(binding) for binding in self.bindings[:2]]


if __name__ == "__main__":
    serve(PhysxSimulator)
