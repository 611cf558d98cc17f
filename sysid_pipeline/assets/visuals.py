"""What a robot looks like, for the 3D view and for exports. Nothing here is simulated."""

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


def read_mesh(path: Path) -> Triangles | None:
    """A mesh file such as STL, OBJ or DAE, in metres and on the file's own axes. None if it cannot be read."""
    if not path.is_file():
        return None
    import trimesh

    try:
        scene = trimesh.load_scene(path, process=False, skip_materials=True)
        mesh = scene.to_mesh()
        metres = trimesh.units.unit_conversion(scene.units, "meters") if scene.units else 1.0
    except Exception:  # each format's parser has errors of its own
        return None
    return Triangles(metres * np.array(mesh.vertices), np.array(mesh.faces)) if len(mesh.faces) else None


def hull_triangles(vertices: Floats) -> Triangles:
    """The convex hull of points (V, 3), with its faces turned outward."""
    from scipy.spatial import ConvexHull

    hull = ConvexHull(vertices)
    corners = vertices[hull.simplices]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    outward = (normals * hull.equations[:, :3]).sum(axis=1) > 0
    return Triangles(vertices, np.where(outward[:, None], hull.simplices, hull.simplices[:, ::-1]))


Visuals = dict[str, list[Shape | Triangles]]  # by link; a `Shape` here is never a mesh


def read_visuals(path: Path, selection: Selection, robot: Robot) -> Visuals:
    """Each link's visual geometry, or where that is missing, its collision geometry."""
    return import_module(f"{__package__}.{kind_of(path)}.visuals").read(path, selection, robot)
