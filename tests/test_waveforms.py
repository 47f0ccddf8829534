import io
import re

import numpy as np
import pandas as pd
import pytest

from vibcore import signals
from vibcore.report.waveform_charts import trace_chart
from vibcore.units import Units
from vibcore.waveform import Waveform

TIME = np.arange(2048) / 2048
LOGGER = ["--rate", 2048, "--unit", "mm/s", "--radial", 2, "--transverse", 3, "--vertical", 4]


def burst(peak, hertz, at=0.25, time=TIME):
    return peak * np.exp(-(((time - at) / 0.08) ** 2)) * np.cos(2 * np.pi * hertz * (time - at))


RADIAL, TRANSVERSE, VERTICAL, AIR = burst(4, 20), burst(3, 35), burst(4.5, 50, at=0.75), burst(100, 8, at=0.5)


def lines(columns, form):
    return [form.format(*row) for row in zip(*columns, strict=True)]


def instantel_text(*, unit="mm/s", air="pa.(L)", scale=1, air_scale=1, top=254, vertical=VERTICAL):
    header = {
        "Event Time": "13:58:24",
        "Event Date": "June 10, 2026",
        "Sample Rate": "2048 sps",
        "Calibration": "February 11, 2026 by Instantel",
        "Units": f"{unit} and {air}",
        "Location:": "Mill, east wall",
        "Geo Range": f"{top / scale} {unit}",
        "Vert PPV": f"{4.5 / scale} {unit}",
    }
    traces = [TRANSVERSE / scale, vertical / scale, RADIAL / scale, AIR / air_scale]
    samples = lines(traces, "{:.5f}  \t{:.5f}  \t{:.5f}  \t{:.6f}  ")
    return "\r\n".join([*(f'"{k} : {v}"' for k, v in header.items()), "", "  Tran \t Vert \t Long \t MicL ", *samples])


def instantel_csv():
    header = '"SampleRate","2048 sps"\n"EventDate","2026-06-10"\n"EventTime","13:58:24"\n"TranPPV","3.000 mm/s"\n'
    header += '"Units","mm/s and pa"\n"Tran","Vert","Long","MicL"\n'
    return header + "\n".join(lines([TRANSVERSE, VERTICAL, RADIAL, AIR], '"{:.3f}","{:.3f}","{:.3f}","{:.2f}"'))


def vibracord_csv():
    header = ['"Serial number","0042"', '"Date & Time","2026-06-10 / 13:58:24"', '"Sampling rate","2048 sps"']
    header += ['"Frequency (Hz)","50","20","35","8","0",', '"Time",' + "".join(f'"Channel {n} (mm/s)",' for n in "123")]
    header[-1] += '"Channel 4 (Pa)","Vector sum 1 (mm/s)",'
    form = '"13:58:{:06.3f}","{:.3f}","{:.3f}","{:.3f}","{:.2f}","0",'
    return "\n\r".join([*header, *lines([24 + TIME, VERTICAL, RADIAL, TRANSVERSE, AIR], form), ""])


def logger_csv(form="{:.4f},{:.4f},{:.4f},{:.4f}", top="Logger 7\nRange,5,5,5\n\nt,x,y,z\ns,V,V,V\n", factor=1):
    return top + "\n".join(lines([TIME, *(0.3 + trace / factor for trace in (RADIAL, TRANSVERSE, VERTICAL))], form))


@pytest.fixture
def run(command, tmp_path):
    def run(text, *options, encoding="utf-8"):
        (tmp_path / "event.csv").write_bytes(text.encode(encoding))
        code, out, errors = command("waveform", tmp_path / "event.csv", *options)
        return pd.read_csv(io.StringIO(out), keep_default_na=False).iloc[0] if code == 0 else errors

    return run


def assert_ground(row):
    peaks = [row[f"ppv_{axis}_mm_s"] for axis in ("radial", "transverse", "vertical")]
    assert [*peaks, row["ppv_mm_s"], row["pvs_mm_s"]] == pytest.approx([4, 3, 4.5, 4.5, 5], rel=0.002)
    for kind in ("frequency", "fft"):
        found = [row[f"{kind}_{axis}_hz"] for axis in ("radial", "transverse", "vertical")]
        assert found == pytest.approx([20, 35, 50], rel=0.005)
    assert (row["frequency_hz"], row["censored"], row["warning"]) == (row["frequency_vertical_hz"], "", "")


@pytest.mark.parametrize("name", ["instantel-5m.TXT", "instantel-10m.TXT"])
def test_samples_alone_give_the_instruments_own_figures(field_data, run, name):
    text = (field_data / name).read_text()
    stated = dict(re.findall(r'"(.*(?:PPV|ZC Freq|Vector Sum)) : ([\d.]+)', text))
    row = run(re.sub(r'".*(PPV|Freq|Peak).*"', "", text))
    found = {"Peak Vector Sum": row["pvs_mm_s"]}
    for label, axis in {"Tran": "transverse", "Vert": "vertical", "Long": "radial"}.items():
        found |= {f"{label} PPV": row[f"ppv_{axis}_mm_s"], f"{label} ZC Freq": row[f"frequency_{axis}_hz"]}
    assert found == pytest.approx({label: float(value) for label, value in stated.items()}, rel=0.01)
    assert row["warning"] == run(text)["warning"] == ""


@pytest.mark.parametrize(
    "text",
    [
        instantel_text(),
        "\ufeff" + instantel_text(unit="in/s", scale=25.4, air="psi(L)", air_scale=6894.757),
        instantel_csv(),
        vibracord_csv(),
    ],
    ids=["Instantel", "Instantel in US units", "Instantel CSV", "Vibracord"],
)
def test_a_seismographs_export_needs_no_option(run, text):
    row = run(text)
    assert_ground(row)
    assert (pd.Timestamp(row["time"]), row["airblast_db"]) == (pd.Timestamp("2026-06-10 13:58:24"), 134.0)


def test_the_header_names_the_station_and_its_calibration(run):
    row = run(instantel_text())
    assert (row["station"], pd.Timestamp(row["calibration_date"])) == ("Mill, east wall", pd.Timestamp("2026-02-11"))


def test_vibracords_channels_can_be_reassigned(run):
    row = run(vibracord_csv(), "--radial", 2, "--vertical", "channel 2 (mm/s)", "--transverse", 4)
    assert (row["ppv_radial_mm_s"], row["ppv_vertical_mm_s"]) == (4.5, 4)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (logger_csv(), []),
        (logger_csv(factor=2), ["--factor", 2, "--radial", "X"]),
        (logger_csv(factor=25.4, form="{:.4f}\t{:e}\t{:e}\t{:e}", top=""), ["--unit", "in/s"]),
        (logger_csv(form=" {:.4f}  {:.4f}  {:.4f}  {:.4f}", top="# Test 3\n"), []),
        (logger_csv(form="{:.4f};{:.4f};{:.4f};{:.4f}", top="t;x;y;z\n").replace(".", ","), []),
    ],
    ids=["preamble", "volts", "no header", "spaces", "decimal commas"],
)
def test_a_loggers_file_in_any_layout(run, text, options):
    assert_ground(run(text, *LOGGER, *options))


@pytest.mark.parametrize("hertz", [8, 30])
@pytest.mark.parametrize("seed", range(3))
def test_an_accelerometer_with_offset_drift_and_noise_gives_its_ppv(run, hertz, seed):
    time = np.arange(20_000) / 10_000
    turn = 2 * np.pi * hertz * np.clip(time - 0.3, 0, None)
    velocity_mm_s = 10 * np.exp(-0.06 * turn) * np.sin(turn)  # A sudden start, which a high-pass filter would shave.
    volts = np.gradient(velocity_mm_s / 1000, time) / 2
    volts += volts.max() * (0.3 + 0.02 * time + 0.005 * np.random.default_rng(seed).standard_normal(len(time)))
    row = run("\n".join(lines([volts], "{:.6f}")), "--rate", 10_000, "--unit", "m/s2", "--factor", 2, "--vertical", 1)
    assert row["ppv_vertical_mm_s"] == pytest.approx(velocity_mm_s.max(), rel=0.02)
    assert row["frequency_hz"] == pytest.approx(hertz, rel=0.03)
    assert "no radial or transverse" in row["warning"]
    assert "pvs_mm_s" not in row


def test_integration_is_true_at_few_samples_a_cycle():
    velocity = burst(1, 256)
    acceleration = (burst(1, 256, time=TIME + 1e-7) - burst(1, 256, time=TIME - 1e-7)) / 2e-7
    assert np.std(signals.integrate(acceleration, 2048)) == pytest.approx(np.std(velocity), rel=0.002)


def test_the_filter_keeps_its_band_whole_and_in_place():
    hum = np.cos(2 * np.pi * 200 * TIME) * np.hanning(len(TIME)) + 5
    assert signals.band_pass(TRANSVERSE + hum, 2048, 20, 50) == pytest.approx(TRANSVERSE, abs=0.01)


def test_a_filter_that_cuts_the_peak_says_so(run):
    assert "% off the peak" in run(instantel_text(), "--band", 2, 10)["warning"]
    assert run(instantel_text(), "--band", 2, 250)["warning"] == ""


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (instantel_text(top=4.5), [], "clipped (vertical)"),
        (instantel_text(vertical=(2 * VERTICAL).clip(-6, 6)), [], "clipped (vertical)"),
        (instantel_text(vertical=(2 * VERTICAL).clip(-6, 6)), ["--band", 2, 250], "clipped (vertical)"),
        (instantel_text(vertical=VERTICAL / 2), [], "incomplete"),
        (logger_csv(), [*LOGGER, "--full-scale", 4.8], "clipped (vertical)"),
    ],
    ids=["range", "flat top", "filtered", "cut short", "logger"],
)
def test_a_peak_beyond_the_samples_is_only_a_lower_bound(run, text, options, words):
    row = run(text, *options)
    assert row["censored"] == "above"
    assert words in row["warning"]


def test_quiet_coarse_traces_are_not_taken_for_clipped():
    rng = np.random.default_rng(0)
    traces = [burst(rng.uniform(1, 300), rng.uniform(2, 100)) + rng.normal(0, 0.3, len(TIME)) for _ in range(300)]
    assert not any(signals.is_clipped(trace.round()) for trace in traces)


def test_a_microphone_in_decibels_is_not_read_as_pascals(run):
    row = run(instantel_text(air="dB(L)"))
    assert "airblast_db" not in row
    assert "no airblast" in row["warning"]
    assert run('"MicL PSPL : 114.6 dB(L)"\n' + instantel_text(air="dB(L)"))["airblast_db"] == 114.6


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (logger_csv(), [], "--rate, --unit"),
        (logger_csv(), [*LOGGER, "--radial", "north"], "Choose from: t, x, y, z"),
        (logger_csv(), [*LOGGER, "--rate", 0], "samples a second"),
        (logger_csv(), [*LOGGER, "--factor", "nan"], "calibration factor"),
        (logger_csv(), [*LOGGER, "--band", 40, 20], "band must rise"),
        (logger_csv().replace("0.0024,", "0.0024,ERR"), LOGGER, "row 11, column x"),
        (re.sub("mm/s", "", instantel_text()), [], "mm/s or in/s"),
        ('"Sample Rate : 1024 sps"\n"Tran PPV : 3 mm/s"', [], "no columns of samples"),
        ("", [], "is empty"),
    ],
    ids=["options", "column", "rate", "factor", "band", "gap", "unit", "summary", "empty"],
)
def test_bad_input_names_the_file_and_the_remedy(run, text, options, words):
    message = run(text, *options)
    assert "event.csv" in message
    assert words in message


def test_another_encoding_is_asked_for(run):
    text = instantel_text().replace("Mill", "Mühle")
    assert "--encoding" in run(text, encoding="cp1252")
    assert run(text, "--encoding", "cp1252", encoding="cp1252")["station"] == "Mühle, east wall"


def test_a_thinned_chart_keeps_the_peak():
    trace = np.zeros(100_003)
    trace[[777, -1]] = -25.4, 12.7
    line = trace_chart(Waveform("a", 1000, {"vertical": trace}), Units("us")).data[0]
    assert (line.y.min(), line.y.max(), line.x[line.y.argmin()]) == (-1, 0.5, 0.777)
    assert len(line.y) <= 4000
