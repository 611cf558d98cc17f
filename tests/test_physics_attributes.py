"""A model's physics is applied, repaired or named, and never dropped."""

import re
from importlib.util import find_spec
from pathlib import Path

import mujoco
import numpy as np
import pxr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pxr import Sdf

from sysid_pipeline.assets.formats import load_robot, robot_files
from sysid_pipeline.support.errors import InputError
from tests.support import codes, edit, refused

STATED = (
    "float physics:mass = 2\npoint3f physics:centerOfMass = (0.2, 0, 0)\nfloat3 physics:diagonalInertia = (1, 1, 1)"
)


def stage(folder, link=STATED, joint="", rest="", metres=1, kilograms=1, kind="Revolute"):
    body = '(prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])'
    (file := folder / "robot.usda").write_text(
        f"""#usda 1.0
(metersPerUnit = {metres}; kilogramsPerUnit = {kilograms}; upAxis = "Z")
def PhysicsScene "Scene" {{}}
def Xform "R" (prepend apiSchemas = ["PhysicsArticulationRootAPI"]) {{
def Xform "base" {body} {{\n{STATED}\n}}
def Xform "link" {body} {{\n{link}\n}}
def Physics{kind}Joint "j" (prepend apiSchemas = ["PhysicsDriveAPI:angular", "PhysicsDriveAPI:linear"]) {{
rel physics:body0 = </R/base>\nrel physics:body1 = </R/link>\n{joint}\n}}
{rest}\n}}"""
    )
    return file


@given(
    st.sampled_from([1, 0.01, 0.001, 0.0254]), st.sampled_from([1, 0.001, 0.4536]), st.booleans(), st.floats(0.1, 90)
)
def test_a_stage_in_any_units_reads_as_si(tmp_path_factory, metres, kilograms, slides, value):
    axis = "linear" if slides else "angular"
    names = (
        f"drive:{axis}:physics:stiffness",
        "newton:friction",
        "newton:armature",
        "physics:upperLimit",
        "mjc:damping",
    )
    joint = "\n".join(f"float {name} = {value}" for name in names)
    folder, kind = tmp_path_factory.mktemp("units"), "Prismatic" if slides else "Revolute"
    read = load_robot(stage(folder, joint=joint, metres=metres, kilograms=kilograms, kind=kind)).dynamics
    inertia, travel = (kilograms, metres) if slides else (kilograms * metres**2, np.pi / 180)
    effort = inertia * (metres if slides else 1)
    found = [read.stiffness[0], read.friction[0], read.armature[0], read.upper[0], read.viscous[0]]
    assert np.allclose(np.array(found) / value / [effort / travel, effort, inertia, travel, inertia], 1)
    assert np.allclose([read.mass[1], read.com[1, 0]], [2 * kilograms, 0.2 * metres])


def schema_properties():
    newton = Path(find_spec("newton_usd_schemas").origin).parent
    for file in (
        *Path(pxr.__path__[0]).glob("**/usdPhysics/**/generatedSchema.usda"),
        *newton.glob("**/generatedSchema.usda"),
    ):
        layer = Sdf.Layer.FindOrOpen(str(file))
        for schema in layer.rootPrims:
            prim = {
                "Scene": "/Scene",
                "RigidBody": "/R/link",
                "Mass": "/R/link",
                "PhysicsJoint": "/R/j",
                "Revolute": "/R/j",
            }
            prim |= {"NewtonJoint": "/R/j", "Drive": "/R/j", "Limit": "/R/j", "Articulation": "/R"}
            for path in {path for word, path in prim.items() if word in schema.name}:
                for each in schema.attributes:
                    if ":" in each.name and isinstance(each.default, bool | int | float):
                        yield path, each.name.replace("__INSTANCE_NAME__", "angular"), each.typeName, each.default


# Of the solver, or of the state in which a simulation starts.
NO_PROPERTY_OF_THE_ROBOT = r"kamino|mpm|vbd|Relaxation|Weighting|Iterations|startsAsleep|:target|jointsAddMobility"


def test_every_number_and_switch_of_the_schemas_changes_the_robot_or_is_named(tmp_path):
    def reading(path, name, kind, value):
        layer = Sdf.Layer.CreateAnonymous(".usda")
        layer.ImportFromString(stage(tmp_path).read_text())
        prim = layer.GetPrimAtPath(path)
        (prim.attributes.get(name) or Sdf.AttributeSpec(prim, name, kind)).default = value
        layer.Export(str(tmp_path / "robot.usda"))
        robot = load_robot(tmp_path / "robot.usda")
        return repr([robot.dynamics, robot.joints, robot.gravity, robot.timestep]), " ".join(
            each.cause for each in robot.findings
        )

    tried = 0
    for path, name, kind, default in schema_properties():
        if re.search(NO_PROPERTY_OF_THE_ROBOT, name) or name.endswith(
            ("jointEnabled", "density", "excludeFromArticulation")
        ):
            continue
        usual, said = reading(path, name, kind, default)
        changed, named = reading(path, name, kind, not default if isinstance(default, bool) else 7)
        assert changed != usual or name in named, name
        assert name not in said or re.search("(?i)contact|collision", name), name
        tried += 1
    assert tried > 30


def test_an_attribute_of_a_later_schema_and_a_gear_are_not_dropped(tmp_path):
    gear = 'def PhysxPhysicsGearJoint "gear" {\nrel physics:hinge0 = </R/j>\n}'
    robot = load_robot(stage(tmp_path, joint="float physxJoint:someNewTerm = 3", rest=gear))
    assert "physxJoint:someNewTerm on j" in robot.findings[0].cause
    assert [(each.joints, each.elements) for each in robot.couplings] == [(("j",), ())]


L_CORNERS = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
L_FACES = [[5, 4, 3, 2, 1, 0], [6, 7, 8, 9, 10, 11], *([n, (n + 1) % 6, (n + 1) % 6 + 6, n + 6] for n in range(6))]
L_PRISM = (
    f"point3f[] points = {[(x, y, z) for z in (0, 1) for x, y in L_CORNERS]}\n"
    f"int[] faceVertexCounts = {list(map(len, L_FACES))}\n"
    f"int[] faceVertexIndices = {[n for face in L_FACES for n in face]}"
)
ROUND = 'double radius = 1\ndouble height = 2\nuniform token axis = "X"'


@pytest.mark.parametrize(
    ("kind", "attributes", "volume", "centre", "about_x"),
    [
        ("Cube", "double size = 2", 8, 0, 8 * 2 / 3),
        ("Sphere", "double radius = 1", 4 / 3 * np.pi, 0, 8 / 15 * np.pi),
        ("Cylinder", ROUND, 2 * np.pi, 0, np.pi),
        ("Capsule", ROUND, 10 / 3 * np.pi, 0, 23 / 15 * np.pi),
        ("Cone", ROUND, 2 / 3 * np.pi, -0.5, np.pi / 5),
        (
            "Cylinder_1",
            ROUND.replace("double radius = 1", "double radiusTop = 1\ndouble radiusBottom = 1"),
            2 * np.pi,
            0,
            np.pi,
        ),
        ("Mesh", L_PRISM, 3, 5 / 6, 7 / 6),
        ("Mesh", L_PRISM + '\nuniform token physics:approximation = "convexHull"', 3.5, 19 / 21, None),
    ],
)
@pytest.mark.parametrize("metres", [1, 0.01])
def test_derived_mass_has_its_closed_form(tmp_path, kind, attributes, volume, centre, about_x, metres):
    turned = "float xformOp:rotateZ = 90\ndouble3 xformOp:translate = (0, 0, 3)\n"
    turned += 'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateZ"]'
    collider = f'def {kind} "c" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {{\n{attributes}\n{turned}\n}}'
    nested = 'def Cube "other" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", '
    nested += '"PhysicsMassAPI"]) {\nfloat physics:mass = 900\n}'
    mass, com, inertia = load_robot(stage(tmp_path, f"{collider}\n{nested}", metres=metres)).dynamics.of_link(1)
    assert mass == pytest.approx(1000 * volume * metres**3, rel=1e-3) and com[1] == pytest.approx(
        centre * metres, abs=1e-5
    )
    assert about_x is None or inertia[1, 1] == pytest.approx(1000 * about_x * metres**5, rel=1e-3)


def test_a_damping_ratio_is_mujocos(tmp_path):
    servo = 'def MjcActuator "a" {\nrel mjc:target = </R/j>\ntoken mjc:biasType = "affine"\n'
    servo += "double[] mjc:gainPrm = [50]\ndouble[] mjc:biasPrm = [0, -50, 0.7]\ndouble[] mjc:gear = [2]\n}"
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><worldbody><body><joint name="j" axis="0 1 0" armature="0.3"/><inertial pos="0.2 0 0" mass="2" '
        'diaginertia="1 1 1"/></body></worldbody>'
        '<actuator><position joint="j" kp="50" dampratio="0.7" gear="2"/></actuator></mujoco>'
    )
    robot = load_robot(stage(tmp_path, joint='token physics:axis = "Y"\ndouble mjc:armature = 0.3', rest=servo))
    assert robot.dynamics.damping[0] == pytest.approx(-4 * model.actuator_biasprm[0, 2])


READINGS = {
    "springref.usda": (lambda robot: robot.joints[0].spring_rest, 0.5236),
    "actuatorfrcrange.usda": (lambda robot: robot.dynamics.effort_limit[0], 5),
    "inheritrange.usda": (lambda robot: robot.joints[0].target_range, (-0.7854, 0.7854)),
    "newton_default_rate.usda": (lambda robot: robot.dynamics.delay[0], 0.01),
    "gravity_disabled.usda": (lambda robot: np.abs(robot.gravity).sum(), 0),
    "material_density.usda": (lambda robot: robot.dynamics.mass[1], 7.8),
    "collider_inertial.usda": (lambda robot: (robot.dynamics.com[1, 0], robot.dynamics.inertia[1, 1, 1]), (0.3, 0.05)),
    "dampratio.usda": (lambda robot: robot.dynamics.damping[0], 2 * np.sqrt(50 * 0.05)),
    "disabled_group.xml": (lambda robot: (robot.dynamics.damping[0], robot.dynamics.effort_limit[0]), (2, 5)),
}


@pytest.mark.parametrize("name", READINGS)
def test_awkward_models_are_read_rightly(awkward_logs, name):
    reading, expected = READINGS[name]
    robot = load_robot(awkward_logs / "models" / name)
    assert reading(robot) == pytest.approx(expected, rel=1e-4)
    assert codes(robot.findings) <= {"derived_inertia"} and not robot.couplings


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mjc_ref.usda", "mjc:ref on j1"),
        ("envelope.usda", "speedEffortGradient on j1"),
        ("drive_api_absent.usda", "drive:angular:physics:stiffness on j1"),
        ("point_mass_roundoff.urdf", "repaired to the nearest possible tensor on a"),
        ("milligram_tag.urdf", "repaired to the nearest possible tensor on tag"),
    ],
)
def test_awkward_models_say_what_was_not_taken_as_written(awkward_logs, name, words):
    (finding,) = load_robot(awkward_logs / "models" / name).findings
    assert words in finding.cause and finding.severity == "warning"


def test_broken_models_are_refused_in_plain_words(awkward_logs, tmp_path):
    message = refused("inspect", awkward_logs / "models" / "syntax_error.usda")
    assert "line 2, column 34: unexpected text at ']) {'" in message and "::" not in message
    assert "selfmodel.xml -> selfmodel.xml" in refused("inspect", awkward_logs / "models" / "selfmodel.xml")
    (harmful := tmp_path / "arm.urdf").write_text((awkward_logs / "models" / "point_mass_roundoff.urdf").read_text())
    edit(harmful, 'ixz="2e-20"', 'ixz="2e-3"')
    assert "too large to repair" in refused("inspect", harmful)


XACRO = '<robot name="leg" xmlns:xacro="http://www.ros.org/wiki/xacro">{}</robot>'


def test_xacro_is_expanded_without_ros_and_its_includes_are_tracked(tmp_path):
    (package := tmp_path / "checkout" / "urdf").mkdir(parents=True)
    (package.parent / "package.xml").write_text("<package><name>leg_description</name></package>")
    (package / "masses.yaml").write_text("thigh: 1.5")
    (package / "limb.xacro").write_text(
        XACRO.format(
            '<xacro:macro name="limb" params="name mass"><link name="${name}"><inertial><mass value="${2 * mass}"/>'
            '<inertia ixx="1" iyy="1" izz="1"/></inertial></link><joint name="${name}_joint" type="revolute">'
            '<parent link="base"/><child link="${name}"/><limit lower="0" upper="${pi / 2}"/></joint></xacro:macro>'
        )
    )
    (file := package / "leg.urdf.xacro").write_text(
        XACRO.format(
            '<xacro:arg name="side" default="left"/><xacro:include filename="$(find leg_description)/urdf/limb.xacro"/>'
            '<link name="base"/><xacro:limb name="$(arg side)" mass="${xacro.load_yaml(\'masses.yaml\')[\'thigh\']}"/>'
        )
    )
    robot = load_robot(file)
    assert (robot.joint_names, robot.dynamics.mass[1], robot.dynamics.upper[0]) == (["left_joint"], 3, np.pi / 2)
    assert [each.name for each in robot_files(file)] == ["leg.urdf.xacro", "limb.xacro", "masses.yaml"]
    edit(file, "find leg_description", "find another")
    with pytest.raises(InputError, match="needs the package another"):
        load_robot(file)
