"""Backlash and elasticity: a rotor of its own, joined to the link by a spring with a dead zone.

The rotor takes the drive, the friction and the armature. `twist` is its angle less the link's. Its equation is solved
for the link's next speed, so the link sees a torque and an added inertia, and a stiff gear is stable at any step.
`encoder_side` is 0 for an encoder on the motor, 1 for one on the link, and 2 where the motor's closes the loop and the
link's is logged.
"""

from math import inf

from numpy import absolute, clip, where

from sysid_pipeline.actuator.effect import Effect, Number, Range, Scales, Value

ENCODER_SIDES = {"motor": 0.0, "link": 1.0, "both": 2.0}


def take_up_slack(
    position: Number, velocity: Number, load: Number, backlash: Number, gear_stiffness: Number, encoder_side: Number
) -> Number:
    """The gear starts on the flank that carries the load, wound up by it, and turning with the link."""
    twist = backlash * clip(1e4 * load + 10.0 * velocity, -1.0, 1.0) + load / gear_stiffness
    position = position - where(encoder_side == 0.0, twist, 0.0)
    rotor_offset, rotor_ratio, last_velocity, last_applied, last_impedance = (
        velocity,
        0.0 * load,
        velocity,
        load,
        0.0 * load,
    )
    return position, twist, rotor_offset, rotor_ratio, last_velocity, last_applied, last_impedance


def read_rotor(
    velocity: Number,
    reading: Number,
    shown: Number,
    twist: Number,
    rotor_offset: Number,
    rotor_ratio: Number,
    encoder_side: Number,
    timestep: float,
) -> Number:
    """Finish the rotor's last step, now that the link's speed is known."""
    rate = rotor_offset + rotor_ratio * velocity
    twist = twist + timestep * (rate - velocity)
    reading = reading + where(encoder_side == 1.0, 0.0, twist)
    shown, shown_rate = shown + where(encoder_side == 0.0, twist, 0.0), where(encoder_side == 0.0, rate, velocity)
    return reading, rate, shown, shown_rate, twist


def transmit(
    applied: Number,
    budget: Number,
    drag: Number,
    inertia: Number,
    drive_damping: Number,
    velocity: Number,
    rate: Number,
    twist: Number,
    last_velocity: Number,
    last_applied: Number,
    last_impedance: Number,
    backlash: Number,
    gear_stiffness: Number,
    gear_damping: Number,
    link_inertia: Number,
    friction_impedance: Number,
    friction_rate: Number,
    timestep: float,
) -> Number:
    """The gear passes spring + coupling (rotor speed - link speed), at the speeds that end the step."""
    rotor = where(inertia > 0.01 * link_inertia, inertia, 0.01 * link_inertia) / timestep
    link = link_inertia / timestep
    rigid = 100.0 * (rotor + link) / timestep
    stiffness = where(gear_stiffness < rigid, gear_stiffness, rigid)
    # Only as much of the spring is implicit as stability needs, since that adds damping.
    needed = timestep * stiffness - rotor * link / (rotor + link)
    # A rigid gear that undid an overshoot in one step would throw the link at the other flank, harder each time.
    needed = where(gear_stiffness < rigid, needed, 4.0 * needed)
    coupling = where(needed > gear_damping, needed, gear_damping)
    impedance, push = rotor + drag + drive_damping, (rotor + drive_damping) * rate + applied
    alone = (push - clip(push, -budget, budget)) / impedance
    on_link = (link + last_impedance) * (velocity - last_velocity) - last_applied  # all but the gear, at the last step
    ahead = twist + clip(coupling / stiffness, 0.0, timestep) * (alone - velocity - on_link / link)
    engaged = absolute(ahead) >= backlash
    spring = where(engaged, stiffness * (twist - where(ahead > 0.0, backlash, -backlash)), 0.0)
    coupling = where(engaged, coupling, 0.0)
    # Friction is MuJoCo's soft constraint, `grip` (next speed - `kept`), until that passes the budget.
    grip, kept = rotor * friction_impedance / (1.0 - friction_impedance), rate * (1.0 - timestep * friction_rate)
    push, shared = push - spring, coupling / (link + coupling)
    gripped = (push + shared * (link * velocity + spring + on_link) + grip * kept) / (impedance + grip + shared * link)
    holding = grip * (gripped - kept)
    slides = absolute(holding) > budget
    impedance = impedance + coupling + where(slides, 0.0, grip)
    rotor_offset = (push - where(slides, clip(holding, -budget, budget), -grip * kept)) / impedance
    rotor_ratio = coupling / impedance
    last_impedance, last_velocity = coupling * (1.0 - rotor_ratio), velocity
    applied = last_applied = spring + coupling * rotor_offset - last_impedance * velocity
    inertia, budget, drag, drive_damping = timestep * last_impedance + 1e-12, 0.0 * budget, 0.0 * drag, 0.0 * drag
    return (
        applied,
        budget,
        drag,
        inertia,
        drive_damping,
        rotor_offset,
        rotor_ratio,
        last_velocity,
        last_applied,
        last_impedance,
    )


def _backlash(size: Scales) -> Range:
    travel = max(size.highest - size.lowest, 0.01)
    return Range(1e-6 * travel, 0.1 * travel, 0.0005 * travel, start=0.003 * travel)


def _stiffness(size: Scales) -> Range:
    # Full effort winds it up by between a half and a ten-thousandth of the travel.
    scale = size.effort / max(size.highest - size.lowest, 0.01)
    return Range(2 * scale, 1e4 * scale, scale, positive=True, start=100 * scale)


def _damping(size: Scales) -> Range:
    most = 20 * size.effort / size.speed
    return Range(0.0, most, 0.001 * most, start=0.01 * most)


EFFECT = Effect(
    "gear_play",
    {"start": take_up_slack, "sense": read_rotor, "joint": transmit},
    switches=("backlash", "gear_stiffness"),
    values=(
        Value("backlash", "rad", 0.0, 0.008, "backlash", default_range=_backlash),
        Value("gear_stiffness", "N m/rad", inf, 80.0, "elasticity", "stiffness", _stiffness),
        Value("gear_damping", "N m s/rad", 0.0, 0.3, "elasticity", "damping", _damping),
        Value("encoder_side", "", 0.0, options=lambda _: tuple(ENCODER_SIDES.values())),
    ),
    state=("twist", "rotor_offset", "rotor_ratio", "last_velocity", "last_applied", "last_impedance"),
    needs="has_gear",
    exposed_by="reversals and fast chirps, under light and heavy load",
)
