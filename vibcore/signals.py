"""Peaks, frequencies, filtering and integration of evenly sampled traces."""

import numpy as np

from vibcore.arrays import Floats

REFERENCE_PA = 20e-6
DRIFT_HZ = 2.0
_NEAR_ZERO = 0.01


def peak(trace: Floats) -> float:
    return float(np.abs(trace).max())


def peak_vector_sum(traces: list[Floats]) -> float:
    """The largest length that the velocity has at any one instant, not the sum of peaks from different instants.

    >>> peak_vector_sum([np.array([3.0, 0]), np.array([4.0, 0]), np.array([0, 4.5])])
    5.0
    """
    return peak(np.linalg.norm(traces, axis=0))


def decibels(pressure_pa: float) -> float:
    """Linear peak level, 20 log₁₀(p / 20 µPa).

    >>> round(decibels(100), 1)
    134.0
    """
    return float(20 * np.log10(pressure_pa / REFERENCE_PA)) if pressure_pa > 0 else np.nan


def zero_crossing_frequency(trace: Floats, rate_hz: float) -> float:
    """1 / (2 × the time between the zero crossings around the peak), in Hz. NaN if either is off the record.

    >>> zero_crossing_frequency(np.array([-1.0, 1, 5, 1, -1]), rate_hz=600)
    100.0
    """
    top = int(np.abs(trace).argmax())
    upright = trace * np.sign(trace[top])
    sides = upright[top::-1], upright[top:]
    nearly = [_samples_until(side, _NEAR_ZERO * upright[top]) for side in sides]
    # The quiet before a first pulse may lie a hair above zero, and is no part of the pulse.
    widths = np.minimum([_samples_until(side, 0) for side in sides], np.add(nearly, 2 * _NEAR_ZERO * sum(nearly)))
    return float(rate_hz / (2 * widths.sum())) if np.isfinite(widths).all() else np.nan


def _samples_until(trace: Floats, level: float) -> float:
    """Until the trace first falls to a level, by interpolation: infinite if it never does."""
    if not (end := int(np.argmax(trace <= level))):
        return np.inf
    return end - (trace[end] - level) / (trace[end] - trace[end - 1])


def spectrum(trace: Floats, rate_hz: float) -> tuple[Floats, Floats]:
    """Frequencies in Hz, at most 0.25 apart, and the amplitude at each. No window: a blast is near the start."""
    size = max(len(trace), int(4 * rate_hz))
    return np.fft.rfftfreq(size, 1 / rate_hz), 2 * np.abs(np.fft.rfft(trace - trace.mean(), size)) / len(trace)


def dominant_frequency(trace: Floats, rate_hz: float) -> float:
    """Where the spectrum is highest, in Hz. NaN for a flat trace."""
    frequencies, amplitudes = spectrum(trace, rate_hz)
    return float(frequencies[1 + amplitudes[1:].argmax()]) if np.ptp(trace) else np.nan


def band_pass(trace: Floats, rate_hz: float, low_hz: float, high_hz: float) -> Floats:
    """Keeps the band whole, with no phase shift, and fades to nothing one octave outside it."""
    frequencies = _cosine_frequencies(len(trace), rate_hz)
    inside = np.clip(np.minimum(2 * frequencies / low_hz - 1, 2 - frequencies / high_hz), 0, 1)
    return _with_gain(trace, np.sin(inside * np.pi / 2) ** 2)


def integrate(acceleration: Floats, rate_hz: float) -> Floats:
    """Velocity, without the drift that a sensor's offset and noise add."""
    summed = np.cumsum(acceleration - acceleration.mean()) / rate_hz
    # A running sum overstates a frequency f by 1 / sinc(f / rate): 1.6 % at a tenth of the rate.
    velocity = _with_gain(summed, np.sinc(_cosine_frequencies(len(summed), rate_hz) / rate_hz))
    return without_drift(velocity, rate_hz)


def without_drift(velocity: Floats, rate_hz: float) -> Floats:
    """Takes away a baseline that follows the quiet parts of a trace and runs straight under the loud ones.

    A plain high-pass filter would also take the slow part of a sudden pulse, and up to a tenth of its peak.
    The baseline b minimises Σ w (v − b)² + λ Σ (Δb)², where w falls with loudness, and holds nothing over 2 Hz.
    """
    from scipy.linalg import solveh_banded
    from scipy.ndimage import uniform_filter1d

    steps = np.arange(len(velocity))
    level = velocity - np.polynomial.Polynomial.fit(steps, velocity, 2)(steps)
    power = uniform_filter1d(band_pass(level, rate_hz, DRIFT_HZ, np.inf) ** 2, max(int(rate_hz / 8), 1))
    if power.max() <= 0:
        return level
    quiet = max(np.quantile(power, 0.2), 1e-6 * power.max())
    weights = quiet / np.maximum(power, quiet)
    level -= np.polynomial.Polynomial.fit(steps, level, 2, w=np.sqrt(weights))(steps)
    stiffness = (rate_hz / (2 * np.pi * 2 * DRIFT_HZ)) ** 2  # In quiet it follows up to 4 Hz, well past the drift.
    neighbours = 2 - np.isin(steps, steps[[0, -1]])
    baseline = solveh_banded([np.full(len(steps), -stiffness), weights + stiffness * neighbours], weights * level)
    return level - baseline + band_pass(baseline, rate_hz, DRIFT_HZ, np.inf)


def is_clipped(trace: Floats, full_scale: float = np.inf) -> bool:
    """Whether a trace reaches the end of its range, or has a flat top that is too sharp to come from rounding.

    >>> wave = np.sin(np.arange(400) / 20)
    >>> is_clipped(wave.clip(max=0.9)), is_clipped(wave.round(2)), is_clipped(wave, full_scale=1)
    (True, False, True)
    """
    if peak(trace) >= 0.99 * full_scale:
        return True
    resolution = np.diff(np.unique(trace)).min(initial=np.inf)
    for upright in (trace, -trace):
        edges = np.flatnonzero(np.diff(upright == upright.max(), prepend=False, append=False)).reshape(-1, 2)
        start, end = edges[np.diff(edges).argmax()].tolist()
        width = end - start
        # A rounded crest falls by at most 16 steps of resolution within its own width.
        falls = [upright.max() - upright[side].min(initial=upright.max()) for side in _beside(start, end)]
        if width >= 3 and min(falls) > 20 * resolution and upright.max() > 0.5 * peak(trace):
            return True
    return False


def _beside(start: int, end: int) -> tuple[slice, slice]:
    return slice(max(2 * start - end, 0), start), slice(end, 2 * end - start)


def _cosine_frequencies(size: int, rate_hz: float) -> Floats:
    return np.arange(size) * rate_hz / (2 * size)


def _with_gain(trace: Floats, gain: Floats) -> Floats:
    """Filters by the cosine transform, which mirrors the ends: an FFT would join them, and ring at the jump."""
    from scipy.fft import dct, idct

    return idct(dct(trace) * gain)
