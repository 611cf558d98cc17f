"""USD units against values worked out on paper, and the features that real stages use."""

from dataclasses import replace

import numpy as np
import pytest
from pxr import Usd

from sysid_pipeline.assets.formats import ReadOptions, Selection, load_robot
from sysid_pipeline.assets.usd.layer import write_base_layer, write_identified_layer
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS
from sysid_pipeline.model.rigid_body import gravity_effort
from sysid_pipeline.support.errors import InputError
from tests.support import codes, edit

INERTIAL = (
    "float physics:mass = 2\n point3f physics:centerOfMass = (0.5, 0, 0)\n float3 physics:diagonalInertia = (1, 1, 1)"
)
DRIVE = """float drive:angular:physics:stiffness = 2\n float drive:angular:physics:damping = 0.1
float drive:angular:physics:maxForce = 30\n float newton:friction = 0.4\n float newton:damping = 0.01
float newton:armature = 0.05\n float physics:lowerLimit = -90\n float physics:upperLimit = 45"""


def arm(name="arm", joint=DRIVE, body=INERTIAL, kind="Revolute", extra="", axis="Y"):
    drive = "linear" if kind == "Prismatic" else "angular"
    return f"""def Xform "{name}" (apiSchemas = ["PhysicsArticulationRootAPI"]) {{
        def Xform "base" (apiSchemas = ["PhysicsRigidBodyAPI"]) {{\n {INERTIAL}\n }}
        def Xform "link" (apiSchemas = ["PhysicsRigidBodyAPI"]) {{\n {body}\n }}
        def Physics{kind}Joint "hinge" (apiSchemas = ["PhysicsDriveAPI:{drive}"]) {{
            rel physics:body0 = </{name}/base>\n rel physics:body1 = </{name}/link>
            uniform token physics:axis = "{axis}"\n {joint}\n }}
        {extra}\n }}\n"""


def stage(folder, *prims, metres=1, kilograms=1, up="Z", name="robot.usda"):
    header = (
        f"#usda 1.0\n(\n metersPerUnit = {metres}\n kilogramsPerUnit = "
        f'{kilograms}\n upAxis = "{up}"\n defaultPrim = "arm"\n)\n'
    )
    (folder / name).write_text(header + "".join(prims))
    return folder / name


def identified(source, selection=None, **values):
    selection, parent, result = selection or Selection(), source.with_name("base.usda"), source.with_name("fit.usda")
    write_base_layer(parent, source, f"./{source.name}", selection, load_robot(source, ReadOptions(selection)).prim, {})
    robot = load_robot(parent)
    write_identified_layer(
        result,
        parent,
        robot,
        replace(robot.dynamics, **{name: np.array(value) for name, value in values.items()}),
        [0],
        {},
    )
    return result


def attribute(file, path):
    opened = Usd.Stage.Open(str(file))
    return opened.GetAttributeAtPath(path).Get()


def test_angular_gains_are_per_degree(tmp_path):
    values = load_robot(stage(tmp_path, arm())).dynamics.of_joint(0)
    expected = {
        "stiffness": 114.5916,
        "damping": 5.72958,
        "viscous": 0.572958,
        "friction": 0.4,
        "armature": 0.05,
        "effort_limit": 30,
        "lower": -1.570796,
        "upper": 0.785398,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_centimetres_and_grams(tmp_path):
    # One unit of torque is 1 g cm^2/s^2 = 1e-7 N m. Y is up, so a mass 0.5 cm along x loads the z axis.
    robot = load_robot(stage(tmp_path, arm(axis="Z"), metres=0.01, kilograms=0.001, up="Y"))
    values = robot.dynamics
    assert [values.stiffness[0], values.friction[0], values.armature[0]] == pytest.approx(
        [114.5916e-7, 0.4e-7, 0.05e-7], rel=1e-5
    )
    assert [values.mass[1], values.inertia[1, 0, 0]] == pytest.approx([0.002, 1e-7])
    assert gravity_effort(robot, values, np.zeros((1, 1)))[0, 0] == pytest.approx(0.002 * 9.81 * 0.005)


def test_a_prismatic_joint_in_centimetres(tmp_path):
    joint = (
        "float drive:linear:physics:stiffness = 300\n float drive:linear:physics:maxForce "
        "= 500\n float physics:lowerLimit = 0\n float physics:upperLimit = 20"
    )
    values = load_robot(stage(tmp_path, arm(joint=joint, kind="Prismatic"), metres=0.01)).dynamics
    assert [values.stiffness[0], values.effort_limit[0], values.upper[0]] == pytest.approx([300, 5, 0.2])


def test_written_attributes_match_paper_and_fold_the_gain(tmp_path):
    source = stage(tmp_path, arm(joint=DRIVE + "\n double mjc:damping = 0.573\n float physxJoint:jointFriction = 0.2"))
    before = source.read_bytes()
    result = identified(source, stiffness=[100.0], gain=[0.5], viscous=[0.9], friction=[0.3], delay=[0.02])
    expected = {
        "drive:angular:physics:stiffness": 0.872665,
        "newton:damping": 0.015708,
        "physxJointAxis:angular:viscousFrictionCoefficient": 0.015708,
        "mjc:damping": 0.9,
        "physxJointAxis:angular:staticFrictionEffort": 0.3,
        "physxJoint:jointFriction": 0,
    }
    assert {name: attribute(result, f"/arm/hinge.{name}") for name in expected} == pytest.approx(expected, rel=1e-5)
    assert source.read_bytes() == before


ACTUATORS = {
    "drive": "",
    "newton_actuator": (
        'def NewtonActuator "motor" (apiSchemas = ["NewtonPDControlAPI"]) {\n '
        "rel newton:targets = </arm/hinge>\n float newton:kp = 70\n}"
    ),
    "mjc_actuator": (
        'def MjcActuator "motor" {\n rel mjc:target = </arm/hinge>\n double[] mjc:gainPrm = [70]\n '
        'double[] mjc:biasPrm = [0, -70, 0]\n token mjc:biasType = "affine"\n}'
    ),
}


@pytest.mark.parametrize("owner", ACTUATORS)
@pytest.mark.parametrize("metres", [1, 0.01])
def test_every_value_survives_the_written_layer_exactly(tmp_path, owner, metres):
    values = {name: [0.1 + 0.0137 * number] for number, name in enumerate(JOINT_DEFAULTS)}
    values |= {
        "mass": [2.0, 1.7],
        "com": [[0.5 * metres, 0, 0], [0.1, 0.2, 0.3]],
        "inertia": [np.eye(3) * metres**2, np.diag([0.3, 0.4, 0.5]) + 0.01],
    }
    result = identified(stage(tmp_path, arm(extra=ACTUATORS[owner]), metres=metres), **values)
    robot = load_robot(result)
    assert robot.joints[0].owner == owner and not codes(robot.findings, "warning")
    for name, value in values.items():
        assert np.array_equal(getattr(robot.dynamics, name)[-1], value[-1]), name
    assert robot.source_dynamics.mass[1] == 2
    assert (attribute(result, "/arm/hinge.drive:angular:physics:stiffness") == 0) == (owner != "drive")


def test_actuator_gains_are_per_radian(tmp_path):
    for owner in ("newton_actuator", "mjc_actuator"):
        robot = load_robot(stage(tmp_path, arm(extra=ACTUATORS[owner]), name=f"{owner}.usda"))
        assert robot.dynamics.stiffness[0] == 70 and "two_owners" in codes(robot.findings)


def test_an_edited_attribute_wins_and_is_reported(tmp_path):
    result = identified(stage(tmp_path, arm()), friction=[0.25])
    edit(result, "newton:friction = 0.25", "newton:friction = 0.5")
    robot = load_robot(result)
    assert robot.dynamics.friction[0] == 0.5 and "edited_asset" in codes(robot.findings)


def test_several_robots_need_a_prim(tmp_path):
    file = stage(tmp_path, arm(), arm("other", joint="float newton:friction = 3"))
    with pytest.raises(InputError, match="several robots: /arm, /other"):
        load_robot(file)
    assert load_robot(identified(file, Selection(prim="/other"))).dynamics.friction[0] == 3


def test_variants_payloads_and_instances(tmp_path):
    stage(tmp_path, arm(), name="light.usda")
    stage(tmp_path, arm(joint="float newton:friction = 9"), name="stiff.usda")
    choices = "".join(f'"{name}" (payload = @./{name}.usda@) {{\n}}\n' for name in ("light", "stiff"))
    prim = (
        f'def Xform "arm" (instanceable = true\n variants = {{string build = "light"}}\n '
        f'variantSets = "build") {{\n variantSet "build" = {{\n{choices}}}\n}}\n'
    )
    file = stage(tmp_path, prim)
    assert load_robot(file).dynamics.friction[0] == pytest.approx(0.4)
    result = identified(file, Selection(variants={"build": "stiff"}), armature=[0.7])
    values = load_robot(result).dynamics
    assert (values.friction[0], values.armature[0]) == (9, 0.7)


def test_inertia_from_geometry_or_a_clear_refusal(tmp_path):
    cube = 'float physics:mass = 6\n def Cube "shape" (apiSchemas = ["PhysicsCollisionAPI"]) {\n double size = 0.5\n }'
    assert np.allclose(load_robot(stage(tmp_path, arm(body=cube))).dynamics.inertia[1], np.eye(3) * 6 * 0.5**2 / 6)
    with pytest.raises(InputError, match="'link' has no physics:diagonalInertia"):
        load_robot(stage(tmp_path, arm(body="float physics:mass = 6"), name="bare.usda"))


def test_a_moved_overlay_is_refused(tmp_path):
    result = identified(stage(tmp_path, arm()))
    (tmp_path / "away").mkdir()
    with pytest.raises(InputError, match="sublayer is missing"):
        load_robot(result.rename(tmp_path / "away" / "fit.usda"))
