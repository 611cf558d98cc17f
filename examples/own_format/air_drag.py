"""An actuator effect: a torque against the motion that grows with the square of the speed."""

from numpy import absolute

from sysid_pipeline import Effect, Number, Range, Value


def add_air_drag(drag: Number, rate: Number, air_drag: Number) -> Number:
    """`drag` is the joint's viscous coefficient, so the torque is air_drag |rate| rate."""
    drag = drag + air_drag * absolute(rate)
    return drag


DRAG = Value("air_drag", "N m s^2", 0.0, family="air_drag", default_range=lambda _: Range(0, 9, 0.01))
EFFECT = Effect("air_drag", {"joint": add_air_drag}, switches=("air_drag",), values=(DRAG,), exposed_by="fast sweeps")
