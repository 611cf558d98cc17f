"""Newton's SolverMuJoCo on the CPU, with the scene from Newton's own USD importer."""

from typing import Any

import numpy as np
from serving import serve


class NewtonSimulator:
    """See `serving`."""

    def load(self, scene: str, joints: list[str], prismatic: list[bool], timestep: float) -> None:
        """Import a USD scene, and find these joint prims in it."""
        import newton
        import warp

        warp.set_device("cpu")
        builder = newton.ModelBuilder()
        newton.solvers.SolverMuJoCo.register_custom_attributes(builder)
        resolvers = [
            newton.usd.SchemaResolverNewton(),
            newton.usd.SchemaResolverPhysx(),
            newton.usd.SchemaResolverMjc(),
        ]
        imported = builder.add_usd(
            scene,
            schema_resolvers=resolvers,
            enable_self_collisions=False,
            load_visual_shapes=False,
            force_position_velocity_actuation=True,
        )
        model, self.timestep = builder.finalize(), timestep
        self.solver = newton.solvers.SolverMuJoCo(
            model, use_mujoco_cpu=True, disable_contacts=True, integrator="implicitfast"
        )
        self.state = model.state()
        self.next_state = model.state()
        self.control = model.control()
        self.actuators = model.actuators  # only networks are left in the scene
        indices = [imported["path_joint_map"][path] for path in joints]
        self.coordinates = model.joint_q_start.numpy()[indices]
        self.dofs = model.joint_qd_start.numpy()[indices]

    def reset(self, position: list[float], velocity: list[float]) -> None:
        """Set the joints' state."""
        self.memories = [[each.state(), each.state()] for each in self.actuators]
        self.state.joint_q.numpy()[self.coordinates] = position
        self.state.joint_qd.numpy()[self.dofs] = velocity

    def step(self, target: list[float], speed: list[float], effort: list[float]) -> Any:
        """One step with these drive targets and added efforts. Returns position, velocity and the networks' effort."""
        self.control.joint_target_q.numpy()[self.coordinates] = target
        self.control.joint_target_qd.numpy()[self.dofs] = speed
        self.control.joint_f.numpy()[self.dofs] = effort
        for actuator, memory in zip(self.actuators, self.memories):
            actuator.step(self.state, self.control, *memory, self.timestep)
            memory.reverse()
        by_networks = self.control.joint_f.numpy()[self.dofs] - effort
        self.solver.step(self.state, self.next_state, self.control, None, self.timestep)
        self.state, self.next_state = self.next_state, self.state
        return np.array(
            [self.state.joint_q.numpy()[self.coordinates], self.state.joint_qd.numpy()[self.dofs], by_networks]
        ).tolist()


if __name__ == "__main__":
    serve(NewtonSimulator)
