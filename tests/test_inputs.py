"""Each form in which readings are kept gives its right result: in Python, on the command line and in the dashboard."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import vibcore
from tests.files import HEADER, PLACES, ROWS, text, workbook, written
from vibcore.errors import InputError
from vibcore.files import sizes
from vibcore.files.choices import Question
from vibcore.readings.audit import DISAGREES, LOW_SUM, NO_LEVEL, REPEATED, SWAPPED

CORE = ["charge_kg", "distance_m", "ppv_mm_s"]


SAME_AS_CLEAN = {
    "trade headers": text(["MIC (kg)", "Seis. Dist. (m)", "PPV MON"]),
    "case and spacing": text([" mcpd (KG/D) ", "DISTANCE[m]", "ppv  (mm/s)"]),
    "slash": text(["charge/delay[kg]", "dist_m", "long_vel[mm/s]"]),
    "total beside per delay": text(["Explosive(kg)", "MCPD (kg/D)", *HEADER[1:]], [[900, *row] for row in ROWS]),
    "row of units": text(["Charge per delay", "Distance", "PPV"], [["kg", "m", "mm/s"], *ROWS]),
    "units in cells": text(["MIC", "Distance", "PPV"], [[f"{q} kg", f"{d} m", f"{v} mm/s"] for q, d, v in ROWS]),
    "semicolons": text(delimiter=";").replace(".", ","),
    "tabs": text(delimiter="\t"),
    "byte-order mark": "\ufeff" + text().replace("\n", "\r\n"),
    "title": "North Quarry, vibration log\n\n" + text(),
    "empty rows": text().replace("\n", "\n,,\n\n"),
    "total row": text(rows=[*ROWS, ["Total", "", 20]]),
    "sheets": workbook(Cover=[["North Quarry"], ["2026"]], Log=[["Title"], [], HEADER, *ROWS], Empty=[]),
    "numbers as text": workbook(Log=[HEADER, *[list(map(str, row)) for row in ROWS]]),
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_same_as_the_clean_file(read, form):
    table = read(SAME_AS_CLEAN[form])
    assert table[CORE].to_numpy().tolist() == ROWS
    assert (table["excluded"] == "").all()


def test_units_are_converted_once(read):
    us = read(text(["Charge (lb)", "Distance (ft)", "PPV (in/s)", "Airblast (psi)"], [[100, 1000, 0.5, 0.0145038]]))
    assert us[[*CORE, "airblast_db"]].iloc[0].tolist() == approx([45.359237, 304.8, 12.7, 133.98], abs=0.005)
    metric = read(text([*HEADER[:2], "PPV (cm/s)", "Airblast (Pa)"], [[50, 300, 0.25, 100]]))
    assert metric[["ppv_mm_s", "airblast_db"]].iloc[0].tolist() == approx([2.5, 134.0], abs=0.05)


def test_a_unit_is_asked_for_unless_the_figures_bear_it_out(read):
    with pytest.raises(InputError, match="--unit"):
        read(text(["MIC", "Distance", "PPV"]))
    in_centimetres = text([*HEADER[:2], "PPV"], [[q, d, v / 10] for q, d, v in ROWS])
    with pytest.raises(InputError, match='in which unit it gives "PPV"'):
        read(in_centimetres)
    assert read(in_centimetres, units={"velocity": "cm/s"})["ppv_mm_s"].tolist() == [row[2] for row in ROWS]


@pytest.mark.parametrize(
    "header", ["Total charge (kg)", "Explosive(kg)", "Av. CPH", "Charge per hole (kg)", "Charge (kg)"]
)
def test_a_total_or_a_mean_never_stands_in_for_the_charge_per_delay(read, header):
    content = text([header, *HEADER[1:], "Holes"], [[*row, 30] for row in ROWS])
    with pytest.raises(InputError, match="per delay"):
        read(content)
    assert read(content, columns={header: "charge_kg"}, units={"mass": "kg"})["charge_kg"][0] == 50.5


def test_another_encoding_is_asked_for(read):
    content = text(["Station", *HEADER], [["Mühle", *ROWS[0]]]).encode("cp1252")
    with pytest.raises(InputError, match="--encoding"):
        read(content)
    assert read(content, encoding="cp1252")["station"][0] == "Mühle"


def test_day_and_month_are_never_guessed(read):
    def log(*dates):
        return text(
            ["Date", "Time", *HEADER], [[date, "1:05 PM", *row] for date, row in zip(dates, ROWS, strict=False)]
        )

    with pytest.raises(InputError, match=r'row 2, column "Date".*--dates'):
        read(log("01/02/2026"))
    assert read(log("01/02/2026"), dates="mdy")["time"][0] == pd.Timestamp("2026-01-02 13:05")
    assert read(log("01/02/2026", "13/02/2026"))["time"][0] == pd.Timestamp("2026-02-01 13:05")


def test_a_thousands_mark_is_never_guessed(read):
    content = text(rows=[["1,250", 300, 12]], delimiter=";")
    with pytest.raises(InputError, match="--decimal"):
        read(content)
    assert [read(content, decimal=mark)["charge_kg"][0] for mark in ".,"] == [1250, 1.25]


def test_readings_beyond_the_instruments_range(read):
    cells = [["<0.5", ">100", ""], ["no trigger", "N/A", 0.8], ["no trigger", "", ""], [">254", "<1.0", ""]]
    table = read(text([*HEADER, "Frequency (Hz)", "Trigger level (mm/s)"], [[50, 300, *it] for it in cells]))
    assert table["ppv_mm_s"].tolist() == approx([0.5, 0.8, np.nan, 254], nan_ok=True)
    assert table["censored"].tolist() == ["below", "below", "below", "above"]
    assert table["frequency_hz"].tolist() == approx([100, np.nan, np.nan, 1], nan_ok=True)
    assert table["excluded"].tolist() == ["", "", NO_LEVEL, ""]


BAD_ROWS = [
    [50, 300, 0],
    [50, 300, -1],
    [50, 0, 2],
    [50, 300, "NA"],
    ["NIL", 300, 2],
    [50, "-", 2],
    ROWS[0],
    [50, 9, "x"],
]


def test_bad_rows_are_kept_and_flagged(read):
    table = read(text(rows=ROWS + BAD_ROWS))
    assert (table["excluded"] != "").tolist() == [False] * len(ROWS) + [True] * len(BAD_ROWS)
    assert table["excluded"].iloc[-2] == REPEATED
    assert table["warning"].iloc[-1] == '"x" in column "PPV (mm/s)" is not a number'


def test_each_bad_row_is_reported_by_its_number_in_the_file(command, tmp_path):
    _, _, said = command("read", written(tmp_path, "log.csv", "Title\n\n" + text(rows=ROWS + BAD_ROWS)))
    assert [line.split(":")[0] for line in said.splitlines()[4:]] == [f"log.csv, row {row}" for row in range(8, 16)]


@pytest.mark.parametrize("header", [HEADER, ["MIC (lb)", "Distance (ft)", "PPV (in/s)"]])
def test_swapped_rows_are_flagged_but_a_loud_reading_is_not(read, header):
    scale = [1, 1, 1] if header is HEADER else [2.2, 3.28, 1 / 25.4]
    good = (np.array([*ROWS, [55, 350, 2], [60, 260, 4], [50, 300, 3.94], [50, 15, 300]]) * scale).round(3).tolist()
    table = read(text(header, [*good, [good[-2][0], good[-2][2], good[-2][1]]]))
    assert table["excluded"].tolist() == [""] * len(good) + [SWAPPED]


def test_values_that_contradict_each_other_are_flagged(read):
    rows = [[50, 3, 0, 53, 0.003728, 53, distance, total] for distance, total in ((250, 3.5), (400, 3.5), (251, 2))]
    table = read(text([*PLACES, "Distance (m)", "PVS (mm/s)"], rows))
    assert table["warning"].tolist() == ["", DISAGREES, LOW_SUM]


def test_fall_tests_in_tonnes(read):
    table = read(text(["Drop weight (t)", "Drop height (m)", "Surface", *HEADER[1:]], [[2.5, 10, "sand bed", 20, 8]]))
    assert table.iloc[0][["mass_kg", "drop_height_m", "surface", "excluded"]].tolist() == [2500, 10, "sand bed", ""]


def test_names_stay_text(read):
    names = ["<b>Lee</b>", "*Mill* [a](b)", "#x", "三倉鼻", "007", "NA", "=1+1"]
    table = read(text(["Station", *HEADER], [[name, *ROWS[0]] for name in names]))
    assert table["station"].str.removeprefix("'").tolist() == names


def test_what_read_prints_reads_back_the_same(command, tmp_path):
    rows = [["=1+1", *ROWS[0]], ["007", 50, 300, "<0.5"], ["NA", 50, 0, 1]]
    _, once, _ = command("read", written(tmp_path, "a.csv", text(["Station", *HEADER], rows)))
    assert "\n'=1+1," in once
    assert command("read", written(tmp_path, "b.csv", once))[1] == once


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (text(rows=[]), "no rows"),
        (text(HEADER[:2], [[50, 300]]), "no column for PPV"),
        (text(HEADER[::2], [[50, 3]]), "no column for distance"),
        (text(rows=[[50, "far", 3]]), 'row 2: "far" in column "Distance'),
        (text(rows=[['"50', 300, 3], ROWS[0]]), "row 2: a quotation mark"),
        (b"PK\3\4 cut short", "damaged"),
    ],
)
def test_bad_input_names_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("rows", "cause"), [(ROWS[:2], "Only two"), ([[q, 300, v] for q, _, v in ROWS], "one distance")]
)
def test_too_few_readings_are_named(command, tmp_path, rows, cause):
    assert cause in command("read", written(tmp_path, "log.csv", text(rows=rows)))[2]


def test_two_sheets_of_readings_are_asked_about(tmp_path):
    path = written(tmp_path, "log.xlsx", workbook(A=[HEADER, *ROWS[:3]], B=[HEADER, ROWS[3]]))
    with pytest.raises(Question, match="--sheet"):
        vibcore.read_table(path)
    assert vibcore.read_table(path, sheets=["A", "B"])[CORE].to_numpy().tolist() == ROWS


def test_too_much_is_refused(read, monkeypatch):
    with pytest.raises(InputError, match="more than 100,000"):
        read(text(rows=[[1, 2, 3]] * 100_100))
    content = workbook(Log=[HEADER, *[ROWS[0]] * 500])
    monkeypatch.setattr(sizes, "MAX_BYTES", 2 * len(content))
    with pytest.raises(InputError, match="once unzipped"):
        read(content)
    with pytest.raises(InputError, match="is the limit"):
        read("x" * 3 * len(content))


def test_the_brazilian_mine_as_kept_gives_the_clean_tables_forecast(read, field_data):
    content = (field_data / "brazil-iron-mine-as-kept.xlsx").read_bytes()
    with pytest.raises(InputError, match="which grid"):
        read(content)
    with pytest.raises(InputError, match="no unit of frequency"):
        read(content, crs="EPSG:31983")
    kept = read(content, crs="EPSG:31983", units={"frequency": "Hz"})
    clean = vibcore.read_table(field_data / "brazil-iron-mine.csv")
    points = clean.filter(regex="itude|elevation|charge")
    one, other = (vibcore.fit(table).predict(points).to_frame() for table in (kept, clean))
    pd.testing.assert_frame_equal(one, other, rtol=1e-6)


def test_the_indian_log_has_its_swapped_rows_flagged(read, field_data):
    table = read((field_data / "india-mine-as-kept.csv").read_bytes())
    swapped = table["ppv_mm_s"] > table["distance_m"]
    assert (len(table), swapped.sum()) == (993, 61)
    assert (table["excluded"][swapped] == SWAPPED).all()
    assert not (table["excluded"][table["ppv_mm_s"] < table["distance_m"]] == SWAPPED).any()


def test_a_date_that_lost_its_format_in_a_spreadsheet(read):
    days = ["46028", "46028.6375", "45351.5", "36526"]
    table = read(text(["Date", *HEADER], [[day, *row] for day, row in zip(days, ROWS, strict=True)]))
    expected = ["2026-01-06 00:00", "2026-01-06 15:18", "2024-02-29 12:00", "2000-01-01 00:00"]
    assert table["time"].dt.strftime("%Y-%m-%d %H:%M").tolist() == expected


def test_command_writes_utf8_in_an_ascii_locale(tmp_path):
    path = written(tmp_path, "log.csv", text(["Station", *HEADER], [["三倉鼻", *row] for row in ROWS]))
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    stdout = subprocess.check_output([sys.executable, "-m", "vibcore", "read", path], env=environment)
    assert stdout.count("三倉鼻".encode()) == len(ROWS)
