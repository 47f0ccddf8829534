"""A waveform's traces and spectrum."""

import numpy as np
import plotly.graph_objects as go

from vibcore import signals
from vibcore.arrays import Floats, Integers
from vibcore.report.compliance_charts import AXIS_MARKS
from vibcore.report.style import GREY, chart, round_axes
from vibcore.units import Units
from vibcore.waveform import Waveform

_MOST_POINTS = 4000


def trace_chart(waveform: Waveform, units: Units) -> go.Figure:
    figure = chart("Time from the start of the record (s)", units.label("ppv_mm_s", "Velocity"), height=300)
    for axis, trace in waveform.velocities_mm_s.items():
        drawn = _outline(trace)
        _add_line(figure, axis, drawn / waveform.rate_hz, units.shown("ppv_mm_s", trace[drawn]))
    return figure


def air_chart(pressure_pa: Floats, rate_hz: float) -> go.Figure:
    figure = chart("Time from the start of the record (s)", "Air pressure (Pa)", height=200)
    drawn = _outline(pressure_pa)
    _add_line(figure, "air", drawn / rate_hz, pressure_pa[drawn])
    return figure


def spectrum_chart(waveform: Waveform, units: Units) -> go.Figure:
    figure = chart("Frequency (Hz)", units.label("ppv_mm_s", "FFT amplitude"), log_across=True, height=340)
    for axis, trace in waveform.velocities_mm_s.items():
        frequencies, amplitudes = signals.spectrum(trace, waveform.rate_hz)
        band = (frequencies >= 1) & (frequencies <= max(300, 2 * frequencies[amplitudes.argmax()]))
        drawn = np.flatnonzero(band)[_outline(amplitudes[band])]
        _add_line(figure, axis, frequencies[drawn], units.shown("ppv_mm_s", amplitudes[drawn]))
    return round_axes(figure)


def _add_line(figure: go.Figure, axis: str, across: Floats, up: Floats) -> None:
    line = {"color": AXIS_MARKS.get(axis, [GREY])[0], "width": 1.2}
    figure.add_scatter(x=across, y=up, name=axis.capitalize(), mode="lines", line=line, hovertemplate="%{y:.3~r}")


def _outline(trace: Floats) -> Integers:
    """The highest and lowest sample of each short stretch, so that thinning a long trace never hides a peak."""
    width = 1 + 2 * len(trace) // _MOST_POINTS
    stretches = np.pad(trace, (0, -len(trace) % width), mode="edge").reshape(-1, width)
    return np.unique(np.add(np.arange(0, len(trace), width), [stretches.argmin(axis=1), stretches.argmax(axis=1)]))
