"""Waveform exports of Instantel and Vibracord seismographs, and any logger's CSV."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np

from vibcore import signals
from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.files.samples import Samples, read_samples
from vibcore.units import MM_PER_INCH
from vibcore.waveform import Waveform

VELOCITIES = {"mm/s": 1.0, "cm/s": 10.0, "m/s": 1000.0, "in/s": MM_PER_INCH}
ACCELERATIONS = {"m/s2": 1000.0, "cm/s2": 10.0, "mm/s2": 1.0, "g": 9806.65}
PRESSURES = {"pa": 1.0, "kpa": 1000.0, "mb": 100.0, "psi": 6894.757}
MIN_RATE_HZ, MAX_RATE_HZ = 50, 1_000_000

_INSTANTEL_AXES = {"radial": "Long", "transverse": "Tran", "vertical": "Vert"}
_ONLY_FOR_LOGGERS = "--rate, --unit and the axes' columns (--radial, --transverse, --vertical)"


@dataclass(frozen=True)
class Setup:
    """What the user says of a file. A seismograph's export needs none of it."""

    columns: dict[str, str] = field(default_factory=dict)
    """The heading or number of the column for radial, transverse, vertical and air."""
    rate_hz: float | None = None
    unit: str = ""
    """Of the ground channels once multiplied by `factor`: one of VELOCITIES or ACCELERATIONS."""
    factor: float = 1.0
    air_factor: float = 1.0
    """Pascals for each unit of the air column."""
    full_scale: float = np.inf
    """Where the ground channels clip, in the file's own numbers."""
    band_hz: tuple[float, float] | None = None


def is_waveform(name: str, data: bytes) -> bool:
    """Whether a file starts like a seismograph's export, for one that was taken for a table."""
    with suppress(InputError):
        return bool(maker(read_samples(name, data[:50_000], "latin-1")))
    return False


def maker(samples: Samples) -> str:
    """Instantel or Vibracord; empty for a logger, whose file does not say what it holds."""
    header = _header(samples)
    if "samplerate" in header and set(_INSTANTEL_AXES.values()) <= set(samples.headings):
        return "Instantel"
    return "Vibracord" if "samplingrate" in header and _channels(samples, VELOCITIES) else ""


def read_waveform(samples: Samples, setup: Setup | None = None) -> Waveform:
    """Velocity and air pressure. Of `setup`, a seismograph's own export takes the band, and Vibracord's the axes."""
    setup = setup or Setup()
    waveform = {"Instantel": _instantel, "Vibracord": _vibracord, "": _logger}[maker(samples)](samples, setup)
    if samples.footer:
        waveform = _warned(waveform, f'the lines from "{samples.footer[0][:30]}" on are not samples, and were left out')
    return _filtered(waveform, *setup.band_hz) if setup.band_hz else waveform


def _instantel(samples: Samples, _: Setup) -> Waveform:
    header = _header(samples)
    stated = {
        axis: _measure(header.get(f"{name.lower()}ppv", ""), VELOCITIES) for axis, name in _INSTANTEL_AXES.items()
    }
    ground_unit, _and, air_unit = header.get("units", "").lower().partition(" and")
    scale = VELOCITIES.get(ground_unit.strip()) or VELOCITIES.get(header.get("tranppv", "").rpartition(" ")[2])
    if not scale:
        raise InputError(f"{samples.name} does not say whether it is in mm/s or in/s. Export it with its header.")
    traces = {axis: samples.column(name) * scale for axis, name in _INSTANTEL_AXES.items()}
    airblast_db = _measure(header.get("micpspl") or header.get("miclpspl", ""), {"db": 1})
    air_scale = PRESSURES.get(re.split(r"[^a-z]", air_unit.strip())[0])
    pressure = samples.column("MicL") * air_scale if air_scale and "MicL" in samples.headings else None
    facts = {
        "time": _time(f"{header.get('eventdate')} {header.get('eventtime')}"),
        "station": header.get("location") or header.get("titlestring1"),
        "serial_number": header.get("serialnumber"),
        "calibration_date": _time(header.get("calibration", "").partition(" by")[0] + " 0:00:00"),
        "airblast_db": airblast_db if airblast_db > 0 else None,
    }
    waveform = Waveform(samples.name, _rate(samples, header["samplerate"]), traces, pressure, _known(facts))
    if "MicL" in samples.headings and pressure is None and "airblast_db" not in waveform.facts:
        waveform = _warned(waveform, "no airblast: export the microphone in Pa or psi")
    if any(stated[axis] > 1.02 * signals.peak(trace) + 0.01 for axis, trace in traces.items()):
        short = "the header states a higher peak than the samples reach, so the record is incomplete"
        waveform = replace(_warned(waveform, short), cut_off=True)
    return _checked(waveform, traces, _measure(header.get("georange", ""), VELOCITIES))


def _vibracord(samples: Samples, setup: Setup) -> Waveform:
    header, ground, air = _header(samples), _channels(samples, VELOCITIES), _channels(samples, PRESSURES)
    columns = {axis: samples.heading(column) for axis, column in setup.columns.items() if axis != "air"}
    if not columns and len(ground) == 3:
        columns = dict(zip(("vertical", "radial", "transverse"), ground, strict=True))
    if not columns or not set(columns.values()) <= set(ground):
        raise InputError(f"{samples.name}: choose --radial, --transverse and --vertical from {', '.join(ground)}.")
    traces = {axis: samples.column(heading) * ground[heading] for axis, heading in columns.items()}
    pressure = next((samples.column(heading) * scale for heading, scale in air.items()), None)
    facts = {"time": _time(header.get("datetime", "").replace(" / ", " ")), "serial_number": header.get("serialnumber")}
    waveform = Waveform(samples.name, _rate(samples, header["samplingrate"]), traces, pressure, _known(facts))
    return _checked(waveform, traces, np.inf)


def _logger(samples: Samples, setup: Setup) -> Waveform:
    columns = {axis: column for axis, column in setup.columns.items() if axis != "air"}
    scale = (VELOCITIES | ACCELERATIONS).get(setup.unit)
    if not (columns and scale and setup.rate_hz is not None):
        raise InputError(
            f"{samples.name} is not an Instantel or Vibracord export, so give {_ONLY_FOR_LOGGERS}, "
            f"and --factor if it holds volts. Its columns are: {', '.join(samples.headings)}."
        )
    if not all(0 < abs(factor) < 1e12 for factor in (setup.factor, setup.air_factor)):
        raise InputError(f"{samples.name}: a calibration factor must be a number other than zero.")
    rate_hz = _rate(samples, str(setup.rate_hz))
    recorded = {axis: samples.column(column) for axis, column in columns.items()}
    to_velocity = signals.integrate if setup.unit in ACCELERATIONS else signals.without_drift
    traces = {axis: to_velocity(trace * setup.factor * scale, rate_hz) for axis, trace in recorded.items()}
    air = samples.column(setup.columns["air"]) * setup.air_factor if "air" in setup.columns else None
    waveform = Waveform(samples.name, rate_hz, traces, None if air is None else air - np.median(air))
    return _checked(waveform, recorded, setup.full_scale)


def _checked(waveform: Waveform, recorded: dict[str, Floats], full_scale: float) -> Waveform:
    """Clipping shows in the traces as they were recorded: integration and filters round it off."""
    if clipped := [axis for axis, trace in recorded.items() if signals.is_clipped(trace, full_scale)]:
        waveform = replace(_warned(waveform, f"clipped ({', '.join(clipped)}): the true peak is higher"), cut_off=True)
    if dead := [axis for axis, trace in recorded.items() if not np.ptp(trace)]:
        waveform = _warned(waveform, f"flat trace ({', '.join(dead)}): check the sensor")
    if waveform.pressure_pa is not None and signals.is_clipped(waveform.pressure_pa):
        waveform = _warned(waveform, "clipped microphone: the true airblast is higher")
    return waveform


def _filtered(waveform: Waveform, low_hz: float, high_hz: float) -> Waveform:
    if not 0 < low_hz < min(high_hz, waveform.rate_hz / 2):
        raise InputError(
            f"{waveform.name}: the band must rise from above 0 Hz, and start below {waveform.rate_hz / 2:g} Hz."
        )
    whole = waveform.velocities_mm_s
    traces = {axis: signals.band_pass(trace, waveform.rate_hz, low_hz, high_hz) for axis, trace in whole.items()}
    before, after = (max(map(signals.peak, each.values())) for each in (whole, traces))
    if after < 0.95 * before:
        lost = f"the {low_hz:g} to {high_hz:g} Hz filter took {100 * (1 - after / before):.0f} % off the peak"
        waveform = _warned(waveform, lost)
    return replace(waveform, velocities_mm_s=traces)


def _warned(waveform: Waveform, warning: str) -> Waveform:
    return replace(waveform, warnings=(*waveform.warnings, warning))


def _header(samples: Samples) -> dict[str, str]:
    """Lines such as "Sample Rate : 4096 sps" and "SampleRate","1024 sps", by their key's letters and digits."""
    pairs = (re.split(r"\s:\s?|[,;\t]", line.replace('"', ""), maxsplit=1) for line in samples.preamble)
    return {re.sub(r"\W", "", pair[0].lower()): pair[1].strip(" \t,;") for pair in pairs if len(pair) == 2}


def _channels(samples: Samples, units: dict[str, float]) -> dict[str, float]:
    """Vibracord's channels that are in one of these units, each with its scale."""
    found = (re.fullmatch(r"Channel \d+ \((.+)\)", heading) for heading in samples.headings)
    return {match[0]: units[match[1].lower()] for match in found if match and match[1].lower() in units}


def _measure(text: str, units: dict[str, float]) -> float:
    """A number with its unit, converted. NaN if there is none."""
    match = re.match(r"(\d+(?:[.,]\d+)?) *([a-z/]*)", text.lower())
    return float(match[1].replace(",", ".")) * units.get(match[2], np.nan) if match else np.nan


def _rate(samples: Samples, text: str) -> float:
    rate_hz = _measure(text, {"": 1, "sps": 1, "hz": 1})
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise InputError(
            f'{samples.name}: the rate, "{text}", must be from {MIN_RATE_HZ} to {MAX_RATE_HZ:,} samples a second.'
        )
    return rate_hz


def _time(text: str) -> datetime | None:
    """Only forms whose day and month cannot be mistaken."""
    for day in ("%Y-%m-%d", "%B %d, %Y", "%b %d, %Y"):
        for clock in ("%H:%M:%S", "%I:%M:%S %p"):
            with suppress(ValueError):
                return datetime.strptime(text, f"{day} {clock}")
    return None


def _known(facts: dict[str, Any]) -> dict[str, Any]:
    return {column: value for column, value in facts.items() if value}
