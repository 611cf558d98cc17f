"""How like a position's velocity, and how like its command, each column is. Scores run from 0 to 1.

The thresholds here and in `roles` were set by trial on the logs of `benchmarks.renamed_logs`, and are not derived. They
only order the answers to a question: columns that no name vouches for are never fitted until they are confirmed.
"""

from typing import NamedTuple

import numpy as np

from sysid_pipeline.support.arrays import Floats, Mask
from sysid_pipeline.telemetry.inference.sample import Sample

LEAST_SLOPE_MATCH = 0.8  # the correlation that scores 0
_PARTS, _AT_TIMES = 3, 0.7  # the parts of a log that are looked at alone, and what one of them counts
_FAR_APART, _NEARLY_SAME = 0.5, 0.97  # closenesses
_QUIET = 0.15  # of the other column's noise
_ROUGH = 0.5  # a command is seldom as rough as this, and an effort often is


class Relations(NamedTuple):
    """Each matrix is (K, K): of the column in its row, taken for a position, against the column in its column."""

    slopes: Floats
    following: Floats
    roughness: Floats  # (K,) from 0 for a smooth column to 0.6


def relations_in(sample: Sample, computed: Mask) -> Relations:
    """`computed` (K,) marks the columns that are no measurement and no command."""
    possible = np.outer(sample.varies, sample.varies & ~computed) * (1 - np.eye(len(sample.columns)))
    slopes = np.interp(sample.slope_match, (LEAST_SLOPE_MATCH, 1.0), (0.0, 1.0)) * possible
    roughness = np.minimum(5 * sample.noise / np.maximum(sample.spread, 1e-300), 0.6) * sample.varies
    # A motor may be off, or held back, for part of a log.
    at_times = np.max([0 * slopes, *(part.following for part in sample.parts(_PARTS))], axis=0)
    following = np.maximum(sample.following, _AT_TIMES * at_times * (sample.closeness < _FAR_APART))
    following = following * (1 - slopes) * possible
    # Of two columns that nearly agree, the one without the sensor's noise is the plan, whichever comes first.
    is_plan = (sample.closeness > _NEARLY_SAME) & (sample.noise < _QUIET * sample.noise[:, None]) & ~computed
    following = np.where(is_plan, sample.closeness * possible, following * ~is_plan.T)
    return Relations(slopes, following * np.where(roughness > _ROUGH, 1 - roughness / 2, 1.0), roughness)
