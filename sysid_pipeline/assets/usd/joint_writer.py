"""A joint's values to USD attributes, by the tables of `joints`."""

import json
from typing import Any

import numpy as np

from sysid_pipeline.actuator.friction import CREEPS, STICKING_SOLIMP, STICKS
from sysid_pipeline.actuator.registry import VALUES, user_values
from sysid_pipeline.assets.mjcf.actuators import UNLIMITED
from sysid_pipeline.assets.usd.joints import (
    DRIVE,
    FOLDED,
    LIMITS,
    NEWTON_ACTUATOR,
    PASSIVE,
    Attribute,
    mjc_range,
    stated_values,
)
from sysid_pipeline.assets.usd.stage import Units, authored, editable, put, schemas
from sysid_pipeline.model.dynamics import JOINT_DEFAULTS
from sysid_pipeline.model.robot import DEFAULT_SOFTNESS, Joint


def write_joint(
    stage: Any, joint: Joint, exact: dict[str, float], timestep: float, standard: dict[str, float] | None = None
) -> None:
    """Author one joint's `Dynamics` values at the stage's edit target; in standard attributes, `standard` if given."""
    values = standard or exact
    prim = editable(stage.GetPrimAtPath(joint.prim))
    units = Units.of(stage, joint.prismatic)
    delivered = values | {field: values[field] * values["gain"] for field in FOLDED}
    _write_table(prim, PASSIVE, delivered, units)
    _write_table(prim, LIMITS, delivered, units, always=bool(np.isfinite([values["lower"], values["upper"]]).any()))
    if authored(prim, "physxJoint:jointFriction"):
        put(prim, "physxJoint:jointFriction", "Float", 0.0)
    if mjc_range(prim, "mjc:actuatorfrcrange", "mjc:actuatorfrclimited", 1.0) != UNLIMITED:
        for end, sign in (("min", -1), ("max", 1)):
            effort = values.get("effort_centre", 0.0) + sign * values["effort_limit"]
            put(prim, f"mjc:actuatorfrcrange:{end}", "Double", effort / units.effort)
    for field in JOINT_DEFAULTS:
        put(prim, f"sysid:{field}", "Double", exact[field])
    for name, value in VALUES.items():
        if exact.get(name, value.neutral) != value.neutral or authored(prim, f"sysid:{name}") is not None:
            put(prim, f"sysid:{name}", "Double", exact.get(name, value.neutral))
    needed = sorted(name for name in user_values() if exact.get(name, VALUES[name].neutral) != VALUES[name].neutral)
    if needed or authored(prim, "sysid:plugin_values"):
        put(prim, "sysid:plugin_values", "String", " ".join(needed))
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
    if authored(prim, "mjc:inheritRange"):
        put(prim, "mjc:inheritRange", "Double", 0.0)  # the range is stated below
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
    if np.isfinite(values["effort_limit"]) and "effort_limit" not in stated_values(prim, NEWTON_ACTUATOR, units):
        prim.AddAppliedSchema("NewtonMaxEffortClampingAPI")
        put(prim, "newton:maxEffort", "Float", values["effort_limit"] / units.effort)
    if values["delay"] or "NewtonActuatorDelayAPI" in schemas(prim):
        prim.AddAppliedSchema("NewtonActuatorDelayAPI")
        put(prim, "newton:delaySteps", "Int", round(values["delay"] / timestep))
