"""A compiled MJCF's actuators, as one drive for each joint."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import mujoco

from sysid_pipeline.assets.mjcf.actuators import UNLIMITED, AffineActuator
from sysid_pipeline.assets.mjcf.couplings import tendon_coupling
from sysid_pipeline.assets.mjcf.names import BALL, FREE, joint_name, joints_above
from sysid_pipeline.assets.mjcf.servos import NATIVE_SERVOS
from sysid_pipeline.model.robot import Coupling


@dataclass
class Drive:
    """The actuators on a joint, or on the fixed tendon whose servo the joint stands for."""

    actuators: list[AffineActuator] = field(default_factory=list)
    tendon: dict[str, float] = field(default_factory=dict)
    indices: list[int] = field(default_factory=list)  # of the actuators in the model


def is_disabled(model: Any, flag: str) -> bool:
    """Whether the model's options switch a feature off."""
    return bool(model.opt.disableflags & int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}")))


def driven_joint(model: Any, actuator: int) -> int | None:
    """The hinge or slide that an actuator acts on directly."""
    on_joint = model.actuator_trntype[actuator] in (
        int(mujoco.mjtTrn.mjTRN_JOINT),
        int(mujoco.mjtTrn.mjTRN_JOINTINPARENT),
    )
    joint = int(model.actuator_trnid[actuator, 0])
    return joint if on_joint and model.jnt_type[joint] not in (FREE, BALL) else None


def gear_of(model: Any, actuator: int) -> float:
    """The ratio between an actuator and what it acts on."""
    return float(model.actuator_gear[model.actuator_outadr[actuator], 0])


def _affine(model: Any, index: int) -> AffineActuator | str:
    """The actuator, or what about it no engine simulates."""
    dynamics, biased = model.actuator_dyntype[index], model.actuator_biastype[index] != int(mujoco.mjtBias.mjBIAS_NONE)
    control = model.actuator_ctrladr[index]
    if not model.actuator_ctrlnum[index]:
        return "no input"
    actuator = AffineActuator(
        float(model.actuator_gainprm[index, 0]),
        tuple(model.actuator_biasprm[index, :3] * biased),
        gear_of(model, index),
        tuple(model.actuator_ctrlrange[control]) if model.actuator_ctrllimited[control] else UNLIMITED,
        tuple(model.actuator_forcerange[index]) if model.actuator_forcelimited[index] else UNLIMITED,
        float(model.actuator_delay[index]),
    )
    if model.actuator_gaintype[index] in NATIVE_SERVOS:
        return NATIVE_SERVOS[model.actuator_gaintype[index]](model, index, actuator)
    filters = dynamics in (int(mujoco.mjtDyn.mjDYN_FILTER), int(mujoco.mjtDyn.mjDYN_FILTEREXACT))
    if (
        not (dynamics == int(mujoco.mjtDyn.mjDYN_NONE) or filters)
        or model.actuator_gaintype[index] != int(mujoco.mjtGain.mjGAIN_FIXED)
        or model.actuator_biastype[index] > int(mujoco.mjtBias.mjBIAS_AFFINE)
        or (filters and (model.actuator_actearly[index] or model.actuator_actlimited[index]))
    ):
        return "dynamics or a force law of its own"
    lag, step = float(model.actuator_dynprm[index, 0]) * filters, model.opt.timestep
    if dynamics == int(mujoco.mjtDyn.mjDYN_FILTER):  # Euler's rule, as the exact filter that takes the same steps
        lag = -step / math.log(max(1 - step / lag, 1e-9))
    return actuator.unsupported() or replace(actuator, lag=lag)


def tendon_coefficients(model: Any, tendon: int) -> dict[int, float]:
    """By joint; empty for a spatial tendon."""
    wraps = range(model.tendon_adr[tendon], model.tendon_adr[tendon] + model.tendon_num[tendon])
    fixed = model.wrap_type[wraps[0]] == int(mujoco.mjtWrap.mjWRAP_JOINT)
    return {int(model.wrap_objid[wrap]): float(model.wrap_prm[wrap]) for wrap in wraps if fixed}


def _is_off(model: Any, index: int) -> bool:
    group = int(model.actuator_group[index])
    return is_disabled(model, "ACTUATION") or (0 <= group < 31 and bool(model.opt.disableactuator >> group & 1))


def read_drives(model: Any) -> tuple[dict[int, Drive], list[Coupling]]:
    """By joint. What is not a plain motor or servo becomes a coupling, to be refused if it would act."""
    drives, on_tendons, refused = defaultdict[int, Drive](Drive), defaultdict[int, Drive](Drive), []
    for index in (index for index in range(len(model.actuator_trnid)) if not _is_off(model, index)):
        name, actuator = f"actuator '{model.actuator(index).name or index}'", _affine(model, index)
        kind, target = model.actuator_trntype[index], int(model.actuator_trnid[index, 0])
        # With no command, an actuator that is not on a joint makes a force only if it has a bias.
        biased = model.actuator_biastype[index] != int(mujoco.mjtBias.mjBIAS_NONE)
        if (joint := driven_joint(model, index)) is not None:
            drive, joints = drives[joint], tuple[str, ...]([joint_name(model, joint)])
        elif biased and kind == int(mujoco.mjtTrn.mjTRN_TENDON):
            drive, joints = on_tendons[target], tendon_coupling(model, target).joints
            actuator = actuator if tendon_coefficients(model, target) else "a spatial tendon"
        elif biased and kind == int(mujoco.mjtTrn.mjTRN_SITE):
            drive, joints, actuator = (
                Drive(),
                tuple(sorted(joints_above(model, model.site_bodyid[target]))),
                "a servo on a site",
            )
        else:
            continue
        if not isinstance(actuator, str) and any(other.lag != actuator.lag for other in drive.actuators):
            actuator = "another time constant than the actuator beside it"
        if isinstance(actuator, str):
            refused.append(Coupling(f"{name}, which has {actuator}", joints))
        else:
            drive.actuators.append(actuator)
            drive.indices.append(index)
    tendons = {tendon: tendon_coefficients(model, tendon) for tendon, drive in on_tendons.items() if drive.actuators}
    hosts = tendon_hosts(
        {tendon: [joint for joint in joints if joint not in drives] for tendon, joints in tendons.items()}
    )
    for tendon, coefficients in tendons.items():
        on_tendons[tendon].tendon = {joint_name(model, joint): value for joint, value in coefficients.items()}
        if tendon not in hosts.values():
            description = (
                f"the servo on tendon '{model.tendon(tendon).name or tendon}', whose joints all have other drives"
            )
            refused.append(Coupling(description, tuple(on_tendons[tendon].tendon)))
    return dict(drives) | {joint: on_tendons[tendon] for joint, tendon in hosts.items()}, refused


def tendon_hosts(free: dict[int, list[int]]) -> dict[int, int]:
    """A joint of its own for as many tendons as can have one, by augmenting paths. Returns each joint's tendon."""
    hosts: dict[int, int] = {}

    def place(tendon: int, tried: set[int]) -> bool:
        for joint in sorted(free[tendon], key=hosts.__contains__):
            if joint not in tried and (joint not in hosts or place(hosts[joint], tried | set(free[tendon]))):
                hosts[joint] = tendon
                return True
        return False

    for tendon in free:
        place(tendon, set())
    return hosts
