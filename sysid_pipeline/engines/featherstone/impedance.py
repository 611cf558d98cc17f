"""How hard one of MuJoCo's soft constraints is at a given depth."""

from sysid_pipeline.engines.compiled.lanes import Lanes, clip, inline, where


@inline
def impedance_at(depth: Lanes, touching: Lanes, deep: Lanes, width: Lanes, midpoint: Lanes) -> Lanes:
    """Rises along two parabolas from `touching` to `deep`. See `Softness`."""
    x = clip(depth / width, 0.0, 1.0)
    rise = where(x < midpoint, x * x / midpoint, 1.0 - (1.0 - x) * (1.0 - x) / (1.0 - midpoint))
    return touching + (deep - touching) * rise
