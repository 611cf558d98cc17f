"""A joint's values from USD attributes. Reading and writing share these tables, so they cannot drift apart.

Standard attributes are what other simulators read, with `gain` folded into the drive. `sysid:*` attributes hold
the same values in SI at full precision, and those that USD has no place for. If someone edits a standard
attribute, it wins, and the disagreement is reported.
"""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sysid_pipeline.actuator.registry import VALUES
from sysid_pipeline.assets.builder import RobotBuilder
from sysid_pipeline.assets.mjcf.actuators import UNLIMITED, AffineActuator, as_drive, as_limit
from sysid_pipeline.assets.usd.stage import Units, authored, schemas, target
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS
from sysid_pipeline.model.robot import DEFAULT_SOFTNESS, Coupling, Joint
from sysid_pipeline.support.errors import InputError

_FLOAT_MAX = 1e37  # exporters write the largest float for "no limit"
FOLDED = ("stiffness", "damping", "integral")
# `Joint` fields that a generated asset keeps in `sysid:joint`.
EXTRAS = (
    "reference",
    "spring_stiffness",
    "spring_rest",
    "target_range",
    "softness",
    "integral_limit",
    "tendon",
    "motor",
)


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


def stated_values(prim: Any, table: tuple[Attribute, ...], units: Units) -> dict[str, list[float]]:
    """Every value that a prim states for each field of a table, in SI."""
    found: dict[str, list[float]] = {}
    for attribute in table:
        if (value := authored(prim, attribute.name.format(axis=units.axis))) is not None:
            si = np.sign(value) * np.inf if abs(value) > _FLOAT_MAX else value * getattr(units, attribute.unit)
            found.setdefault(attribute.field, []).append(float(si))
    return found


def read_joint(
    prim: Any,
    joint: Joint,
    actuators: list[Any],
    timestep: float,
    identified: bool,
    builder: RobotBuilder,
    degrees: bool = True,
) -> tuple[Joint, dict[str, float]]:
    """Complete a joint from its prim and the actuator prims that target it; also give its `Dynamics` values.

    Those may hold a `damping_ratio`, which needs the whole robot. `degrees` is the unit of MuJoCo's angles.
    """
    units = Units.of(prim.GetStage(), joint.prismatic)
    driven = f"PhysicsDriveAPI:{units.axis}" in schemas(prim)  # without it, a drive's attributes do nothing
    stated = stated_values(prim, PASSIVE + LIMITS + DRIVE * driven, units)
    efforts = mjc_range(prim, "mjc:actuatorfrcrange", "mjc:actuatorfrclimited", units.effort)
    speeds = ("newton:velocityLimit", f"physxJointAxis:{units.axis}:maxJointVelocity", "physxJoint:maxJointVelocity")
    joint = replace(
        joint,
        spring_stiffness=authored(prim, "mjc:stiffness", 0.0) * units.per_radian,
        spring_rest=authored(prim, "mjc:springref", 0.0) * (units.position if degrees else units.actuator_position),
        softness=_softness(prim),
        motor_compensates=bool(authored(prim, "mjc:actuatorgravcomp", False)),
        velocity_limit=min(authored(prim, name) or np.inf for name in speeds) * units.position,
    )
    if actuators:
        if any(any(stated.get(field, [])) for field in FOLDED):
            builder.remark("two_owners", joint.name)
        joint, owned = _read_actuators(joint, actuators, units, timestep, builder, stated, efforts)
        stated |= {"stiffness": [0.0], "damping": [0.0]} | owned
    if efforts != UNLIMITED and joint.owner != "mjc_actuator":
        limit = min(stated.get("effort_limit", [np.inf])) or np.inf
        stated |= {name: [value] for name, value in as_limit(max(efforts[0], -limit), min(efforts[1], limit)).items()}
    extras = json.loads(authored(prim, "sysid:joint", "{}"))
    joint = replace(joint, **{name: extras[name] for name in EXTRAS if name in extras})
    if authored(prim, "physxJoint:jointFriction"):
        builder.remark("friction_coefficient", joint.name)
    _read_mimic(prim, joint, units, builder)

    unknown = [name for name in authored(prim, "sysid:plugin_values", "").split() if name not in VALUES]
    if unknown:
        cause = f"it has {', '.join(unknown)}, which belongs to an effect of a plugin that is not loaded"
        raise InputError(str(prim.GetPath()), cause, "Name that plugin under `plugins`, or install it.")
    values = {name: stated[name][0] for name in (*VALUES, "damping_ratio") if name in stated}
    values |= {name: exact for name in VALUES if (exact := authored(prim, f"sysid:{name}")) is not None}
    # An export may hold the nearest plain model in its standard attributes.
    standard = json.loads(authored(prim, "sysid:standard", "{}"))
    gain = standard.get("gain", authored(prim, "sysid:gain", 1.0))
    for field, default in JOINT_DEFAULTS.items():
        options = [value / (gain if field in FOLDED else 1.0) for value in stated.get(field, [])]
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
    joint: Joint,
    actuators: list[Any],
    units: Units,
    timestep: float,
    builder: RobotBuilder,
    stated: dict[str, list[float]],
    efforts: tuple[float, float],
) -> tuple[Joint, dict[str, list[float]]]:
    first = actuators[0]
    paths = tuple(str(actuator.GetPath()) for actuator in actuators)

    def refuse(reason: str) -> None:
        builder.couplings.append(Coupling(f"actuator '{first.GetName()}', which has {reason}", (joint.name,)))

    if first.GetTypeName() == "MjcActuator":
        limits = np.array([stated.get("lower", [-np.inf])[0], stated.get("upper", [np.inf])[0]])
        affine = [_mjc_actuator(actuator, units, limits) for actuator in actuators]
        # MuJoCo takes a position servo's positive third bias for a damping ratio.
        by_ratio = [each for each in affine if each.bias[2] > 0 and np.isclose(each.gain, -each.bias[1])]
        affine = [replace(each, bias=(*each.bias[:2], 0.0)) if each in by_ratio else each for each in affine]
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
        values, target_range = as_drive(affine, efforts)
        values["damping_ratio"] = sum(each.bias[2] for each in by_ratio) / units.per_radian
        owned = {field: [value] for field, value in values.items() if field not in ("delay", "target_lag")}
        return replace(joint, owner="mjc_actuator", actuator_prims=paths, target_range=target_range), owned
    applied = schemas(first)
    network = any("Neural" in name for name in applied)
    by_position = any("PositionBased" in name for name in applied)
    if len(actuators) > 1 or authored(first, "newton:constEffort") or (by_position and not network):
        refuse("a twin, a constant effort or a position-based clamp")
    owned = {"effort_limit": [np.inf]} | stated_values(first, NEWTON_ACTUATOR, units)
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


def _softness(prim: Any) -> dict[str, Any]:
    stated = {name: authored(prim, f"mjc:{name}", default) for name, default in DEFAULT_SOFTNESS.items()}
    if authored(prim, "sysid:sticking"):  # then it is ours, and not the asset's own
        del stated["solimpfriction"]
    whole = {
        name: value if name == "margin" else [*value, *DEFAULT_SOFTNESS[name][len(value) :]]
        for name, value in stated.items()
    }
    return {name: value for name, value in whole.items() if not np.allclose(value, DEFAULT_SOFTNESS[name])}


def mjc_range(prim: Any, name: str, switch: str, unit: float) -> tuple[float, float]:
    """One of MuJoCo's ranges, times `unit`. It is unlimited if it is empty or switched off."""
    low, high = (authored(prim, f"{name}:{end}", 0.0) * unit for end in ("min", "max"))
    return (low, high) if authored(prim, switch) != "false" and low < high else UNLIMITED


def _mjc_actuator(prim: Any, units: Units, joint_range: Any) -> AffineActuator:
    targets = mjc_range(prim, "mjc:ctrlRange", "mjc:ctrlLimited", 1.0)
    if np.isfinite(joint_range).all() and (share := authored(prim, "mjc:inheritRange", 0.0)) > 0:
        low, high = (joint_range.mean() + share * (joint_range - joint_range.mean())) / units.actuator_position
        targets = (float(low), float(high))
    bias = list(authored(prim, "mjc:biasPrm", [])) if authored(prim, "mjc:biasType") == "affine" else []
    constant, on_position, on_velocity = [*bias, 0.0, 0.0, 0.0][:3]
    return AffineActuator(
        authored(prim, "mjc:gainPrm", [1.0])[0] * units.effort,
        (constant * units.effort, on_position * units.per_radian, on_velocity * units.per_radian),
        authored(prim, "mjc:gear", [1.0])[0],
        targets,
        mjc_range(prim, "mjc:forceRange", "mjc:forceLimited", units.effort),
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
