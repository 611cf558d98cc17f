"""A low-pass filter with no phase lag, and the derivatives of what it passes."""

import numpy as np

from sysid_pipeline.support.arrays import Floats

_REACH = 3.0  # periods of the cutoff, beyond which a sample has no effect


def _response(frequency: Floats, cutoff: float) -> Floats:
    """A half at the cutoff. It is flat below that, and unlike a sharper filter it rings for only one period."""
    return np.asarray(0.5 ** ((frequency / cutoff) ** 4))


class Spectrum:
    """Of evenly sampled signals (N, J), which can then be filtered at any cutoff from `lowest` Hz up."""

    def __init__(self, values: Floats, period: float, lowest: float) -> None:
        self._count, self._period = len(values), period
        # The transform joins the two ends. Mirrored through each end point, a signal goes on with the same slope.
        self._before = round(_REACH / lowest / period)
        step = 2 ** max((self._count + 2 * self._before).bit_length() - 4, 0)  # lengths with small factors are fast
        self._length = -(-(self._count + 2 * self._before) // step) * step
        widths = (self._before, self._length - self._count - self._before)
        padded = np.pad(values.T, ((0, 0), widths), "reflect", reflect_type="odd")
        self._frequency = np.asarray(np.fft.rfftfreq(self._length, period), dtype=float)
        self._amplitudes = np.fft.rfft(padded)

    def filtered(self, cutoff: float, derivative: int = 0) -> Floats:
        """(N, J) what is below a cutoff in Hz, or a derivative of that."""
        gain = _response(self._frequency, cutoff) * (2j * np.pi * self._frequency) ** derivative
        return np.fft.irfft(self._amplitudes * gain, self._length)[:, self._before : self._before + self._count].T

    def noise_gain(self, cutoff: float, derivative: int = 0) -> float:
        """By which `filtered` multiplies the standard deviation of white noise."""
        gain = _response(self._frequency, cutoff) * (2 * np.pi * self._frequency) ** derivative
        return float(np.sqrt(np.mean(gain**2)))
