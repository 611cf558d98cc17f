"""A joint's values to and from USD attributes. Reading and writing share one table, so they cannot drift apart.

Standard attributes are what other simulators read, with `gain` folded into the drive. `sysid:*` attributes hold
the same values in SI at full precision, and those that USD has no place for. If someone edits a standard
attribute, it wins, and the disagreement is reported.
"""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sysid_pipeline.actuator.friction import CREEPS, STICKING_SOLIMP, STICKS
from sysid_pipeline.actuator.registry import VALUES
from sysid_pipeline.assets.builder import RobotBuilder
from sysid_pipeline.assets.mjcf.actuators import UNLIMITED, AffineActuator, as_drive
from sysid_pipeline.assets.usd.stage import Units, authored, editable, put, schemas, target
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS
from sysid_pipeline.model.robot import DEFAULT_SOFTNESS, Coupling, Joint

_FLOAT_MAX = 1e37  # exporters write the largest float for "no limit"
_FOLDED = ("stiffness", "damping", "integral")
# `Joint` fields that a generated asset keeps in `sysid:joint`.
EXTRAS = ("reference", "spring_stiffness", "spring_rest", "target_range", "softness", "tendon")


@dataclass(frozen=True)
class Attribute:
    """A USD attribute that holds one of a joint's values."""

    field: str  # of `Dynamics`
    name: str  # with {axis} for angular or linear
    unit: str  # a property of `Units`
    schema: str = ""  # if given, the attribute is always written; if not, only where the source has it


PASSIVE = (
    Attribute("friction", "newton:friction", "effort", "NewtonJointAPI"),
    Attribute("friction", "physxJointAxis:{axis}:dynamicFrictionEffort", "effort", "PhysxJointAxisAPI:{axis}"),
    Attribute("friction", "physxJointAxis:{axis}:staticFrictionEffort", "effort", "PhysxJointAxisAPI:{axis}"),
    Attribute("friction", "mjc:frictionloss", "effort"),
    Attribute("viscous", "newton:damping", "per_degree", "NewtonJointAPI"),
    Attribute("viscous", "physxJointAxis:{axis}:viscousFrictionCoefficient", "per_degree", "PhysxJointAxisAPI:{axis}"),
    Attribute("viscous", "mjc:damping", "per_radian"),
    Attribute("armature", "newton:armature", "per_radian", "NewtonJointAPI"),
    Attribute("armature", "physxJointAxis:{axis}:armature", "per_radian", "PhysxJointAxisAPI:{axis}"),
    Attribute("armature", "physxJoint:armature", "per_radian"),
    Attribute("armature", "mjc:armature", "per_radian"),
)
LIMITS = (Attribute("lower", "physics:lowerLimit", "position"), Attribute("upper", "physics:upperLimit", "position"))
DRIVE = (
    Attribute("stiffness", "drive:{axis}:physics:stiffness", "per_degree", "PhysicsDriveAPI:{axis}"),
    Attribute("damping", "drive:{axis}:physics:damping", "per_degree", "PhysicsDriveAPI:{axis}"),
    Attribute("effort_limit", "drive:{axis}:physics:maxForce", "effort", "PhysicsDriveAPI:{axis}"),
)
NEWTON_ACTUATOR = (
    Attribute("stiffness", "newton:kp", "per_radian"),
    Attribute("damping", "newton:kd", "per_radian"),
    Attribute("integral", "newton:ki", "per_radian"),
    Attribute("effort_limit", "newton:maxEffort", "effort"),
    Attribute("effort_limit", "newton:maxMotorEffort", "effort"),
)


def _stated(prim: Any, table: tuple[Attribute, ...], units: Units) -> dict[str, list[float]]:
    found: dict[str, list[float]] = {}
    for attribute in table:
        if (value := authored(prim, attribute.name.format(axis=units.axis))) is not None:
            si = np.sign(value) * np.inf if abs(value) > _FLOAT_MAX else value * getattr(units, attribute.unit)
            found.setdefault(attribute.field, []).append(float(si))
    return found


def read_joint(
    prim: Any, joint: Joint, actuators: list[Any], timestep: float, identified: bool, builder: RobotBuilder
) -> tuple[Joint, dict[str, float]]:
    """Complete a joint from its prim and the actuator prims that target it; also give its `Dynamics` values."""
    units = Units.of(prim.GetStage(), joint.prismatic)
    stated = _stated(prim, PASSIVE + LIMITS + DRIVE, units)
    speeds = ("newton:velocityLimit", f"physxJointAxis:{units.axis}:maxJointVelocity", "physxJoint:maxJointVelocity")
    joint = replace(
        joint,
        spring_stiffness=authored(prim, "mjc:stiffness", 0.0) * units.per_radian,
        spring_rest=authored(prim, "mjc:springref", 0.0) * units.actuator_position,
        motor_compensates=bool(authored(prim, "mjc:actuatorgravcomp", False)),
        velocity_limit=min(authored(prim, name) or np.inf for name in speeds) * units.position,
    )
    if actuators:
        if any(any(stated.get(field, [])) for field in _FOLDED):
            builder.remark("two_owners", joint.name)
        joint, owned = _read_actuators(joint, actuators, units, timestep, builder)
        stated |= {"stiffness": [0.0], "damping": [0.0]} | owned
    extras = json.loads(authored(prim, "sysid:joint", "{}"))
    joint = replace(joint, **{name: extras[name] for name in EXTRAS if name in extras})
    if authored(prim, "physxJoint:jointFriction"):
        builder.remark("friction_coefficient", joint.name)
    _read_mimic(prim, joint, units, builder)

    values = {name: stated[name][0] for name in VALUES if name in stated}
    values |= {name: exact for name in VALUES if (exact := authored(prim, f"sysid:{name}")) is not None}
    # An export may hold the nearest plain model in its standard attributes.
    standard = json.loads(authored(prim, "sysid:standard", "{}"))
    gain = standard.get("gain", authored(prim, "sysid:gain", 1.0))
    for field, default in JOINT_DEFAULTS.items():
        options = [value / (gain if field in _FOLDED else 1.0) for value in stated.get(field, [])]
        exact = authored(prim, f"sysid:{field}")
        if exact is None:
            used = [value for value in options if value] or options or [default]
            values[field] = min(used) if field == "effort_limit" else used[0]
            if field != "effort_limit" and not np.allclose(used, used[0], rtol=1e-3):
                builder.remark("competing_attributes", joint.name)
            continue
        slack = timestep / 2 + 1e-9 if field == "delay" else 1e-12
        edited = [
            value for value in options if not np.isclose(value, standard.get(field, exact), rtol=1e-5, atol=slack)
        ]
        if edited:
            builder.remark("edited_asset", joint.name)
        values[field] = edited[0] if edited and not identified else exact
    return joint, values


def _read_actuators(
    joint: Joint, actuators: list[Any], units: Units, timestep: float, builder: RobotBuilder
) -> tuple[Joint, dict[str, list[float]]]:
    first = actuators[0]
    paths = tuple(str(actuator.GetPath()) for actuator in actuators)

    def refuse(reason: str) -> None:
        builder.couplings.append(Coupling(f"actuator '{first.GetName()}', which has {reason}", (joint.name,)))

    if first.GetTypeName() == "MjcActuator":
        affine = [_mjc_actuator(actuator, units) for actuator in actuators]
        plain = all(
            authored(each, "mjc:dynType", "none") == "none" and authored(each, "mjc:gainType", "fixed") == "fixed"
            for each in actuators
        )
        if (
            reason := next(filter(None, (each.unsupported() for each in affine)), None)
            if plain
            else "dynamics of its own"
        ):
            refuse(reason)
        values, target_range = as_drive(affine)
        owned = {field: [value] for field, value in values.items() if field not in ("delay", "target_lag")}
        return replace(joint, owner="mjc_actuator", actuator_prims=paths, target_range=target_range), owned
    applied = schemas(first)
    network = any("Neural" in name for name in applied)
    by_position = any("PositionBased" in name for name in applied)
    if len(actuators) > 1 or authored(first, "newton:constEffort") or (by_position and not network):
        refuse("a twin, a constant effort or a position-based clamp")
    owned = {"effort_limit": [np.inf]} | _stated(first, NEWTON_ACTUATOR, units)
    if "NewtonActuatorDelayAPI" in applied and not network:
        owned["delay"] = [authored(first, "newton:delaySteps", 1) * timestep]
    joint = replace(
        joint,
        owner="newton_actuator",
        network=network,
        actuator_prims=paths,
        stall_effort=authored(first, "newton:saturationEffort", np.inf) * units.effort,
        velocity_limit=authored(first, "newton:velocityLimit", joint.velocity_limit / units.actuator_position)
        * units.actuator_position,
        integral_limit=authored(first, "newton:integralMax", np.inf) * units.actuator_position,
    )
    return joint, owned


def _mjc_actuator(prim: Any, units: Units) -> AffineActuator:
    def limits(name: str, unit: float) -> tuple[float, float]:
        low, high = (authored(prim, f"mjc:{name}Range:{end}", 0.0) * unit for end in ("min", "max"))
        return (low, high) if low < high and authored(prim, f"mjc:{name}Limited") != "false" else UNLIMITED

    bias = list(authored(prim, "mjc:biasPrm", [])) if authored(prim, "mjc:biasType") == "affine" else []
    constant, on_position, on_velocity = [*bias, 0.0, 0.0, 0.0][:3]
    return AffineActuator(
        authored(prim, "mjc:gainPrm", [1.0])[0] * units.effort,
        (constant * units.effort, on_position * units.per_radian, on_velocity * units.per_radian),
        authored(prim, "mjc:gear", [1.0])[0],
        limits("ctrl", 1.0),
        limits("force", units.effort),
    )


def _read_mimic(prim: Any, joint: Joint, units: Units, builder: RobotBuilder) -> None:
    if (leader := target(prim, "newton:mimicJoint")) and authored(prim, "newton:mimicEnabled", True):
        offset = authored(prim, "newton:mimicCoef0", 0.0)
        multiplier = authored(prim, "newton:mimicCoef1", 1.0)
        builder.mimic(joint.name, name_of(leader), offset * units.position, multiplier)
        return
    for schema in schemas(prim):
        prefix = schema.replace("PhysxMimicJointAPI", "physxMimicJoint")
        if prefix != schema and (leader := target(prim, f"{prefix}:referenceJoint")):
            # PhysX holds follower + gearing * leader + offset at zero.
            offset = authored(prim, f"{prefix}:offset", 0.0)
            gearing = authored(prim, f"{prefix}:gearing", 1.0)
            builder.mimic(joint.name, name_of(leader), -offset * units.position, -gearing)


def name_of(prim: Any) -> str:
    """The user's name for a prim, which need not be a valid prim name."""
    return authored(prim, "sysid:name", prim.GetName())


def write_joint(
    stage: Any, joint: Joint, exact: dict[str, float], timestep: float, standard: dict[str, float] | None = None
) -> None:
    """Author one joint's `Dynamics` values at the stage's edit target; in standard attributes, `standard` if given."""
    values = standard or exact
    prim = editable(stage.GetPrimAtPath(joint.prim))
    units = Units.of(stage, joint.prismatic)
    delivered = values | {field: values[field] * values["gain"] for field in _FOLDED}
    _write_table(prim, PASSIVE, delivered, units)
    _write_table(prim, LIMITS, delivered, units, always=bool(np.isfinite([values["lower"], values["upper"]]).any()))
    if authored(prim, "physxJoint:jointFriction"):
        put(prim, "physxJoint:jointFriction", "Float", 0.0)
    for field in JOINT_DEFAULTS:
        put(prim, f"sysid:{field}", "Double", exact[field])
    for name, value in VALUES.items():
        if exact.get(name, value.neutral) != value.neutral or authored(prim, f"sysid:{name}") is not None:
            put(prim, f"sysid:{name}", "Double", exact.get(name, value.neutral))
    if standard or authored(prim, "sysid:standard"):
        put(
            prim,
            "sysid:standard",
            "String",
            json.dumps({name: standard[name] for name in JOINT_DEFAULTS} if standard else {}),
        )
    if values.get("sticking") or authored(prim, "mjc:solimpfriction") is not None:
        own = (DEFAULT_SOFTNESS | joint.softness)["solimpfriction"]
        solimp: Any = {STICKS: STICKING_SOLIMP, CREEPS: DEFAULT_SOFTNESS["solimpfriction"]}.get(
            values.get("sticking", 0.0), own
        )
        put(prim, "mjc:solimpfriction", "DoubleArray", list(solimp), uniform=True)
    if joint.owner == "drive":
        _write_table(prim, DRIVE, delivered, units)
        put(prim, f"drive:{units.axis}:physics:type", "Token", "force", uniform=True)
        return
    # An actuator does not switch a drive off, and a joint must have one owner.
    for attribute in DRIVE[:2]:
        if authored(prim, attribute.name.format(axis=units.axis)):
            put(prim, attribute.name.format(axis=units.axis), "Float", 0.0)
    if joint.network:
        return
    actuator, *others = (editable(stage.GetPrimAtPath(path)) for path in joint.actuator_prims)
    for other in others:
        other.SetActive(False)
    if joint.owner == "mjc_actuator":
        _write_mjc_actuator(actuator, joint, delivered, units)
    else:
        _write_newton_actuator(actuator, delivered, units, timestep)


def _write_table(
    prim: Any, table: tuple[Attribute, ...], values: dict[str, float], units: Units, always: bool = False
) -> None:
    for attribute in table:
        name = attribute.name.format(axis=units.axis)
        if attribute.schema and attribute.schema.format(axis=units.axis) not in schemas(prim):
            prim.AddAppliedSchema(attribute.schema.format(axis=units.axis))
        if always or attribute.schema or authored(prim, name) is not None:
            put(prim, name, "Float", values[attribute.field] / getattr(units, attribute.unit))


def _write_mjc_actuator(prim: Any, joint: Joint, values: dict[str, float], units: Units) -> None:
    stiffness = values["stiffness"] / units.per_radian
    damping = values["damping"] / units.per_radian
    limit = values["effort_limit"] / units.effort if np.isfinite(values["effort_limit"]) else 0.0
    centre = values.get("effort_centre", 0.0) / units.effort
    low, high = (
        np.array(joint.target_range) / units.actuator_position if np.isfinite(joint.target_range).all() else (0.0, 0.0)
    )
    put(prim, "mjc:gainPrm", "DoubleArray", [stiffness or damping or values["gain"]] + [0.0] * 9, uniform=True)
    put(prim, "mjc:biasPrm", "DoubleArray", [0.0, -stiffness, -damping] + [0.0] * 7, uniform=True)
    put(prim, "mjc:biasType", "Token", "affine" if stiffness or damping else "none", uniform=True)
    if authored(prim, "mjc:gear") is not None:
        put(prim, "mjc:gear", "DoubleArray", [1.0] + [0.0] * 5)
    for name, ends in (("force", (centre - limit, centre + limit)), ("ctrl", (low, high) if stiffness else (0.0, 0.0))):
        put(prim, f"mjc:{name}Range:min", "Double", ends[0], uniform=True)
        put(prim, f"mjc:{name}Range:max", "Double", ends[1], uniform=True)
        if authored(prim, f"mjc:{name}Limited") is not None:
            put(prim, f"mjc:{name}Limited", "Token", "auto")


def _write_newton_actuator(prim: Any, values: dict[str, float], units: Units, timestep: float) -> None:
    with_integral = bool(values["integral"]) or "NewtonPIDControlAPI" in schemas(prim)
    if with_integral and "NewtonPIDControlAPI" not in schemas(prim):
        prim.RemoveAppliedSchema("NewtonPDControlAPI")
        prim.AddAppliedSchema("NewtonPIDControlAPI")
    _write_table(prim, NEWTON_ACTUATOR[: 3 if with_integral else 2], values, units, always=True)
    _write_table(prim, NEWTON_ACTUATOR[2:], values, units)
    if np.isfinite(values["effort_limit"]) and "effort_limit" not in _stated(prim, NEWTON_ACTUATOR, units):
        prim.AddAppliedSchema("NewtonMaxEffortClampingAPI")
        put(prim, "newton:maxEffort", "Float", values["effort_limit"] / units.effort)
    if values["delay"] or "NewtonActuatorDelayAPI" in schemas(prim):
        prim.AddAppliedSchema("NewtonActuatorDelayAPI")
        put(prim, "newton:delaySteps", "Int", round(values["delay"] / timestep))
