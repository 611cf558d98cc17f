"""One leg with a mesh on each link, written as MJCF, URDF or USD, and fitted to a simulated log."""

import numpy as np
import trimesh

from benchmarks import plain_mujoco as plain
from tests.support import LEG_JOINTS, leg_log, succeed

SIZE, CENTRE = np.array([0.02, 0.04, 0.2]), np.array([0.0, 0.01, -0.1])  # m, of each link's box, in its frame
BOX = trimesh.creation.box(SIZE, trimesh.transformations.translation_matrix(CENTRE))
_LINKS = (("shoulder", "X", (0, 0, 1), 1.0), ("elbow", "Y", (0, 0.08, -0.05), 1.2), ("wrist", "Y", (0, 0, -0.22), 0.4))
# One white pixel.
_PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8ffff3f0005fe02fe0def46b80000000049454e44ae426082"
)


def _mjcf(folder):
    for name in ("meshes", "textures", "model"):
        (folder / name).mkdir()
    (folder / "textures/paint.png").write_bytes(_PNG)
    text, meshes = plain.legs_xml(1), ""
    for joint, suffix in zip(LEG_JOINTS, ("stl", "obj", "stl")):
        BOX.export(folder / "meshes" / f"{joint}.{suffix}")
        meshes += f'<mesh file="{joint}.{suffix}"/>'
        geom = f'<geom type="mesh" mesh="{joint}" material="paint" contype="0" conaffinity="0"/>'
        text = text.replace(f'<joint name="{joint}"', f'{geom}<joint name="{joint}"')
    paint = '<texture name="paint" type="2d" file="paint.png"/><material name="paint" texture="paint"/>'
    (folder / "model/assets.xml").write_text(f"<mujoco><asset>{meshes}{paint}</asset></mujoco>")
    head = '<compiler meshdir="../meshes" texturedir="../textures"/><include file="assets.xml"/><worldbody>'
    (folder / "model/leg.xml").write_text(text.replace("<worldbody>", head))
    return folder / "model/leg.xml"


def _urdf(folder):
    for name in ("leg/meshes", "leg/urdf"):
        (folder / name).mkdir(parents=True)
    body, parent = '<link name="base"/>', "base"
    for (joint, axis, place, mass), suffix in zip(_LINKS, ("stl", "obj", "dae")):
        BOX.copy().apply_scale(1000).export(folder / "leg/meshes" / f"{joint}.{suffix}")
        mesh = f'<mesh filename="package://leg/meshes/{joint}.{suffix}" scale=".001 .001 .001"/>'
        body += (
            f'<link name="{joint}_link"><visual><geometry>{mesh}</geometry></visual><inertial>'
            f'<origin xyz=".01 .02 -.1"/><mass value="{mass}"/>'
            '<inertia ixx=".006" iyy=".005" izz=".002" ixy="0" ixz="0" iyz="0"/></inertial></link>'
            f'<joint name="{joint}" type="revolute"><parent link="{parent}"/><child link="{joint}_link"/>'
            f'<origin xyz="{" ".join(map(str, place))}"/><axis xyz="{int(axis == "X")} {int(axis == "Y")} 0"/>'
            '<limit lower="-2" upper="2" effort="30" velocity="50"/><dynamics damping="0.05"/></joint>'
        )
        parent = f"{joint}_link"
    (folder / "leg/urdf/leg.urdf").write_text(f'<robot name="leg">{body}</robot>')
    return folder / "leg/urdf/leg.urdf"


def _usd(folder):
    (folder / "looks").mkdir()
    (folder / "looks/paint.png").write_bytes(_PNG)
    (folder / "looks/box.usda").write_text(
        f"""#usda 1.0
(defaultPrim = "box")
def Mesh "box" {{
    point3f[] points = {[tuple(each) for each in BOX.vertices.tolist()]}
    int[] faceVertexIndices = {BOX.faces.ravel().tolist()}
    int[] faceVertexCounts = {[3] * len(BOX.faces)}
    def Shader "paint" {{
        asset inputs:file = @./paint.png@
    }}
}}"""
    )
    body, parent, at = "", "base", np.zeros(3)
    for joint, axis, place, mass in _LINKS:
        at = at + place
        body += f"""
    def Xform "{joint}_link" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {{
        double3 xformOp:translate = {tuple(at.tolist())}
        uniform token[] xformOpOrder = ["xformOp:translate"]
        float physics:mass = {mass}
        point3f physics:centerOfMass = (0.01, 0.02, -0.1)
        float3 physics:diagonalInertia = (0.006, 0.005, 0.002)
        def "box" (references = @./looks/box.usda@) {{}}
    }}
    def PhysicsRevoluteJoint "{joint}" {{
        rel physics:body0 = </leg/{parent}>
        rel physics:body1 = </leg/{joint}_link>
        point3f physics:localPos0 = {place}
        uniform token physics:axis = "{axis}"
    }}"""
        parent = f"{joint}_link"
    (folder / "leg.usda").write_text(
        f"""#usda 1.0
(defaultPrim = "leg"
 metersPerUnit = 1
 upAxis = "Z")
def Xform "leg" (apiSchemas = ["PhysicsArticulationRootAPI"]) {{
    def Xform "base" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {{
        float physics:mass = 1
        float3 physics:diagonalInertia = (1, 1, 1)
    }}
    def PhysicsFixedJoint "mount" {{
        rel physics:body1 = </leg/base>
    }}{body}
}}"""
    )
    return folder / "leg.usda"


def fit_with_meshes(folder, kind, *options):
    """The robot is in folder/source, and the workspace is returned."""
    (folder / "source").mkdir()
    robot = {"mjcf": _mjcf, "urdf": _urdf, "usd": _usd}[kind](folder / "source")
    log = leg_log(3, friction=0.25, armature=0.01 * (kind == "mjcf"), viscous=0.05 * (kind != "usd"))
    gains = {"stiffness": np.full((300, 3), 20.0), "damping": np.ones((300, 3))}
    plain.write_csv(folder / "log.csv", log | gains, LEG_JOINTS)
    succeed("fit", folder / "work", "--robot", robot, "--train", folder / "log.csv", "--identify", "friction", *options)
    return folder / "work"
