"""What a robot looks like, for the 3D view. Nothing here is simulated."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np

from sysid_pipeline.assets.formats import Selection, kind_of
from sysid_pipeline.model.robot import Robot, Shape
from sysid_pipeline.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Triangles:
    """A surface in a link's frame."""

    vertices: Floats  # (V, 3) m
    faces: Ints  # (F, 3)

    def placed(self, pose: Floats) -> "Triangles":
        """Moved by a transform (4, 4)."""
        return Triangles(self.vertices @ pose[:3, :3].T + pose[:3, 3], self.faces)

    def coarser(self, most: int) -> "Triangles":
        """With at most `most` faces: the vertices in each cell of a grid become one (Rossignac and Borrel, 1993)."""
        mesh, cells = self, 4 * np.sqrt(most)
        while len(mesh.faces) > most:
            grid = (self.vertices - self.vertices.min(axis=0)) * cells / (np.ptp(self.vertices, axis=0).max() or 1.0)
            _, cell, counts = np.unique(grid.astype(int) @ [1, 1 << 20, 1 << 40], False, True, True)
            centres = np.stack([np.bincount(cell, column) for column in self.vertices.T], axis=1) / counts[:, None]
            faces = cell[self.faces]
            mesh, cells = Triangles(centres, faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]), 0.7 * cells
        return mesh


Visuals = dict[str, list[Shape | Triangles]]  # by link; a `Shape` here is never a mesh


def read_visuals(path: Path, selection: Selection, robot: Robot) -> Visuals:
    """Each link's visual geometry, or where that is missing, its collision geometry."""
    return import_module(f"{__package__}.{kind_of(path)}.visuals").read(path, selection, robot)
