# docs/architecture.md
from numpy import absolute

from sysid_pipeline.actuator.effect import Effect, Number, Range, Value


def add_air_drag(drag: Number, rate: Number, air_drag: Number) -> Number:
    drag = drag + air_drag * absolute(rate)
    return drag


DRAG = Value("air_drag", "N m s^2", 0.0, example=0.2, family="air_drag", default_range=lambda _: Range(0, 9, 0.01))
EFFECT = Effect("air_drag", {"joint": add_air_drag}, switches=("air_drag",), values=(DRAG,), exposed_by="fast sweeps")
