"""MuJoCo Warp on its default device: one world for each candidate, and one captured graph for a step."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import mujoco
import mujoco_warp as mjw
import numpy as np
import warp as wp
from serving import serve

_CONTACTS_PER_SHAPE, _ROWS_PER_CONTACT = 8, 10
_OUT_OF_ROOM = sum(
    getattr(mjw.OverflowType, name) for name in ("NEFC", "NJMAX_NNZ", "BROADPHASE", "NARROWPHASE", "CCD")
)


def _worlds(folder: Path) -> tuple[Any, Any]:
    source, own = mujoco.MjModel.from_binary_path(str(folder / "model.mjb")), dict(np.load(folder / "worlds.npz"))
    source.opt.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_MIDPHASE)  # it has none
    model, contacts = mjw.put_model(source), _CONTACTS_PER_SHAPE * source.ngeom
    model.opt.warn_overflow = False
    if wp.get_device().is_cuda:
        model.opt.deterministic = True  # a GPU otherwise sums in any order, and slopes and checkpoints need one
        # Before CUDA 12.4 a graph cannot hold a loop, so the solver then takes all its iterations.
        model.opt.graph_conditional = wp.is_conditional_graph_supported()
    rows = 3 * source.nv + 6 * source.neq + _ROWS_PER_CONTACT * contacts
    data = mjw.make_data(source, nworld=len(own["gravity"]), nconmax=contacts, njmax=rows)
    for name, values in own.items():
        owner = next(each for each in (model, model.opt, data) if hasattr(each, name))
        if values.size:
            like = getattr(owner, name)
            shape = (len(values), *like.numpy().shape[1:])
            setattr(owner, name, wp.array(values.reshape(shape), dtype=like.dtype))
    return model, data


class WarpSimulator:
    """`prepare` comes first, then any number of `run`."""

    def prepare(self, actuator_source: str) -> str:
        """Load the kernels around these hooks, and name the device."""
        wp.config.log_level = wp.LOG_WARNING
        with tempfile.TemporaryDirectory() as scratch:  # Warp reads a function's source from its file
            Path(scratch, "actuator_hooks.py").write_text(actuator_source)
            sys.path.insert(0, scratch)
            import warp_kernels

            sys.path.remove(scratch)
        self.kernels, device = warp_kernels, wp.get_device()
        return device.name if device.is_cuda else "the CPU"

    def run(self, path: str, slabs: list[list[int]]) -> None:
        """Write result.npy: costs (B,) if the folder holds a target, else the motion (B, S, C, n).

        Each slab is its last step plus one, and its range of samples.
        """
        folder, kernels = Path(path), self.kernels
        model, data = _worlds(folder)
        arrays = dict(np.load(folder / "replay.npz"))
        (count, size), reduces = arrays["stick_rate"].shape, "measured" in arrays
        channels = 2 if arrays["recorded_effort"] == kernels.NO_EFFORT else 3
        longest = 0 if reduces else max(stop - first for _, first, stop in slabs)
        replay = kernels.new_replay(arrays, model, data, (count, longest, channels, size))

        def launch(kernel: Any) -> None:
            wp.launch(kernel, (count, size), [replay])

        def step() -> None:
            launch(kernels.restart)
            if replay.compensates:
                for stage in (mjw.kinematics, mjw.com_pos, mjw.passive):
                    stage(model, data)
            launch(kernels.drive)
            mjw.step(model, data)
            launch(kernels.record)
            wp.launch(kernels.tick, 1, [replay])

        launch(kernels.begin)
        step()  # compiles, which cannot be captured
        with wp.ScopedCapture() as capture:
            step()
        shape = (count,) if reduces else (count, slabs[-1][2], channels, size)
        result, taken = np.lib.format.open_memmap(folder / "result.npy", "w+", float, shape), 1
        for stop_step, first, stop in slabs:
            replay.first_sample.fill_(first)
            for _ in range(taken, stop_step):
                wp.capture_launch(capture.graph)
            taken = stop_step
            if not reduces:
                result[:, first:stop] = replay.output.numpy()[:, : stop - first]
        if reduces:
            result[:] = replay.cost.numpy().sum(axis=1)
        flags = data.overflow.numpy()
        diverged = (flags & mjw.OverflowType.BADQACC) != 0
        if (flags[~diverged] & _OUT_OF_ROOM).any():
            sys.exit("there are more contacts than it has room for")
        result[diverged] = np.nan
        result.flush()


if __name__ == "__main__":
    serve(WarpSimulator)
