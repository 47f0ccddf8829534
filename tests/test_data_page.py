"""The Data page's questions and actions, without a browser."""

import pytest
from streamlit.testing.v1 import AppTest

from tests.conftest import ROOT
from tests.files import HEADER, ROWS, text
from vibcore.readings.audit import SWAPPED


@pytest.fixture
def app():
    return AppTest.from_file(str(ROOT / "pages" / "data.py"), default_timeout=60).run()


def site(app):
    assert not app.exception
    return app.session_state["tab"].saved.site


def drop(app, content, name="log.csv"):
    app.file_uploader[0].upload(name, content if isinstance(content, bytes) else content.encode()).run()
    assert not app.exception


def find(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def press(app, label):
    find(app.button, label).click().run()


def open_tab(app, name):
    app.session_state["data-tab"] = name
    return app.run()


def said(app):
    return " ".join(it.value for it in (*app.error, *app.warning, *app.markdown)).replace("\\", "")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (text(HEADER[:2], [[50, 300]]), "a.csv", "no column for PPV"),
        (text(rows=[[50, "far", 3]]), "a.csv", 'row 2: "far"'),
        ("\n", "a.csv", "no rows"),
        ("x", "a.xls", "Save it as xlsx"),
        ("x", "a.tif", "not a tif file"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(app, content, name, cause):
    before = site(app)
    drop(app, content, name)
    assert cause in said(app)
    assert find(app.button, "Confirm").disabled
    press(app, "Cancel")
    assert site(app) is before


@pytest.mark.parametrize(
    ("rows", "cause"), [(ROWS[:2], "Only two"), ([[q, 300, v] for q, _, v in ROWS], "one distance")]
)
def test_thin_readings_wait_to_be_confirmed(app, rows, cause):
    drop(app, text(rows=rows))
    assert cause in said(app)
    assert site(app).simulated


def test_each_question_is_asked_in_turn(app):
    content = text(
        ["Date", "Total charge (kg)", "Ladung ä", *HEADER[1:]], [["01/02/2026", 9000, "1,250", 300, 12]], ";"
    )
    drop(app, content.encode("cp1252"))
    answers = {"It was saved": "cp1252", "Dates": "dmy", "Charge per delay": "Ladung ä", "The decimal": "."}
    for label, answer in answers.items():
        assert find(app.button, "Confirm").disabled
        find(app.selectbox, label).set_value(answer).run()
    press(app, "Confirm")
    row = site(app).readings.iloc[0]
    assert (row["charge_kg"], row["time"].month, site(app).simulated) == (1250, 2, False)


def test_the_indian_log_is_audited_and_its_swapped_rows_mended(app, field_data):
    drop(app, (field_data / "india-mine-as-kept.csv").read_bytes())
    assert "distance and PPV look swapped" in said(app)
    press(app, "Confirm")
    open_tab(app, "To check").radio[0].set_value(SWAPPED)
    listed = open_tab(app, "To check").dataframe[0].value
    swapped = site(app).readings.query("ppv_mm_s > distance_m")
    assert set(swapped.index + 2) <= set(listed["Row"])
    find(app.button, "Swap back").click()
    assert site(open_tab(app, "To check")).readings.query("ppv_mm_s > distance_m").empty


def test_a_reading_is_excluded_with_its_reason(app):
    drop(app, text(rows=[*ROWS, [50, 300, 90]]))
    press(app, "Confirm")
    open_tab(app, "To check").radio[0].set_value("PPV is over ten times what this site usually gives")
    find(open_tab(app, "To check").text_input, "Reason").set_value("Kicked by a cow")
    find(app.button, "Exclude 1").click()
    assert site(open_tab(app, "To check")).readings["excluded"].tolist() == ["", "", "", "", "Kicked by a cow"]


@pytest.mark.parametrize(
    "tab", ["Readings", "To check", "Blast log", "Receptors", "Pit and ground", "Waveforms", "Fill gaps"]
)
@pytest.mark.parametrize("content", [text(), "Shot,Date,MIC (kg)\nA,2026-03-02,50\n"])
def test_every_tab_draws_for_a_site_with_little_in_it(app, tab, content):
    drop(app, content)
    press(app, "Confirm")
    assert not site(open_tab(app, tab)).simulated
    assert next(it for it in app.tabs if it.label == tab).children
