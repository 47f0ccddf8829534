"""The Forecast page's answers and controls, without a browser."""

import html
import json
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import vibcore
from pages.parts import cached
from vibcore.files.site_file import read_site, write_site
from vibcore.files.sites import example_path
from vibcore.models.model import Model
from vibcore.planning import make_plan
from vibcore.scenario import Shot, opening_shots
from vibcore.site import Settings, Site

PAGE = str(Path(__file__).parents[1] / "pages" / "forecast.py")
QUARRY = read_site(example_path("quarry"))


@pytest.fixture
def open_page(tmp_path, monkeypatch):
    def opened(site=QUARRY, **state):
        write_site(site, tmp_path / "site.gpkg")
        monkeypatch.setenv("VIBCORE_OPEN", str(tmp_path / "site.gpkg"))
        return run(AppTest.from_file(PAGE, default_timeout=120), **state)

    return opened


def run(page, **state):
    for key, value in state.items():
        page.session_state[key.replace("_", " ")] = value
    assert not page.run().exception
    return page


def words(page):
    return html.unescape(re.sub("<[^>]*>", " ", " ".join(each.proto.body for each in page.get("html"))))


def layers(page, which=0):
    return {layer["id"]: layer for layer in json.loads(page.get("deck_gl_json_chart")[which].proto.json)["layers"]}


def labelled(widgets, start):
    return next(each for each in widgets if each.label.startswith(start))


def with_settings(site, **values):
    return replace(site, settings=replace(site.settings, **values))


def test_it_opens_answering_with_the_numbers_of_the_library(open_page):
    page, plan = open_page(), make_plan(vibcore.fit(QUARRY.readings), QUARRY, opening_shots(QUARRY))
    assert plan["headline"].replace("receptor", "house") in words(page)
    assert f"Limited by {plan['limited_by']}, at 95 % confidence" in words(page)
    table = page.dataframe[0].value.set_index("House")
    assert table["95 % bound (mm/s)"].to_dict() == pytest.approx(
        {r["name"]: r["bound_mm_s"] for r in plan["receptors"]}
    )
    assert table["Verdict"].iloc[0] == "▲ May exceed"
    assert {"field", "contours", "limit", "levels", "receptors", "source", "scale"} <= set(layers(page))


@pytest.mark.parametrize("units", ["metric", "us"])
def test_the_offered_charge_passes_every_house_and_two_percent_more_does_not(open_page, units):
    page = open_page(with_settings(QUARRY, units=units))
    page.button("use").click().run()
    assert "All 14 houses stay inside" in words(page)
    assert ("mm/s" in words(page), "in/s" in words(page)) == (units == "metric", units == "us")
    page.number_input("charge").set_value(page.number_input("charge").value * 1.02).run()
    assert "may exceed" in words(page)


@pytest.mark.parametrize(
    ("box", "value", "cause"),
    [("charge", 0.0, "Give a charge"), ("latitude", 140.08, "swapped"), ("latitude", -39.986, "from anything")],
)
def test_a_mistyped_figure_is_refused_and_changes_nothing(open_page, box, value, cause):
    page = open_page()
    before, typed = words(page), page.number_input(box).value
    page.number_input(box).set_value(value).run()
    assert cause in page.toast[0].value
    assert (words(page), page.number_input(box).value) == (before, typed)


def test_no_control_refits_a_model_whose_data_is_unchanged(open_page, monkeypatch):
    fits, fit = [], Model._fit
    monkeypatch.setattr(Model, "_fit", lambda self, *given: fits.append((self.name, *given[::2])) or fit(self, *given))
    cached._job.cache_clear()
    page = open_page()
    for layer in ("median", "chance", "frequency", "airblast", "charge", "bound"):
        run(page, layer=layer)
    page.number_input("charge").set_value(12.0).run()
    page.number_input("longitude").set_value(140.0805).run()
    labelled(run(page, menu_rule=True).number_input, "Confidence").set_value(99.0)
    assert "99 % confidence" in words(run(page, menu_rule=True))
    for name in ("law", "auto", "law"):
        labelled(run(page, menu_function=True).selectbox, "Verdicts").select(name)
        run(page, menu_function=True)
    labelled(run(page, **{"forecast-tab": "Saved plans"}).button, "Save plan").click()
    assert len(run(page, **{"forecast-tab": "Saved plans"}).session_state["tab"].saved.site.plans) == 1
    assert {name for name, *_ in fits} == {"auto", "law"}
    assert len(fits) == len(set(fits))


def test_a_published_model_is_drawn_beside_the_verdicts_but_gives_none(open_page):
    alone = words(open_page())
    page = run(AppTest.from_file(PAGE, default_timeout=120), compared_model="elm")
    assert words(page)[:150] == alone[:150]
    assert "field" in layers(page, 1)
    assert "limit" not in layers(page, 1)
    assert "May exceed" not in page.get("html")[2].proto.body


def test_published_models_are_offered_for_comparison_but_not_for_verdicts(open_page):
    selectboxes = open_page(menu_function=True).selectbox
    verdict_titles = ["Best blend", "Site law", "Site law, cube root", "Terrain", "WNMF", "GWO-ELM"]
    published_titles = ["WNMF as published", "GWO-ELM as published", "ELM as published"]
    assert labelled(selectboxes, "Verdicts").options == verdict_titles
    assert labelled(selectboxes, "Side by side").options == [*verdict_titles[1:], *published_titles]


def test_a_site_with_no_receptors_still_has_its_limit_line(open_page):
    page = open_page(replace(QUARRY, receptors=Site().receptors))
    assert "limit" in layers(page)
    assert "Add houses" in words(page)
    assert "Stand-off" in words(page)


def test_a_site_with_no_readings_says_whose_law_it_uses_and_takes_the_users_own(open_page):
    page = open_page(Site(settings=Settings(units="us", limit="permit:25.4")), menu_function=True)
    assert "AS 2187.2" in words(page)
    labelled(page.number_input, "K").set_value(160.0)
    labelled(page.number_input, "b").set_value(1.6)
    labelled(page.button, "Use these").click()
    assert "your own site constants" in words(run(page, menu_function=True))
    table, pounds = page.dataframe[0].value, page.number_input("charge").value
    expected = 160 * (table["Distance (ft)"] / pounds**0.5) ** -1.6
    assert table["Median (in/s)"].tolist() == pytest.approx(expected.tolist(), rel=0.01)
    page.number_input("latitude").set_value(53.2).run()
    page.number_input("longitude").set_value(-1.9).run()
    assert "limit" in layers(page)


def test_a_table_with_no_coordinates_is_forecast_by_distance(open_page, field_data):
    readings = vibcore.read_table(field_data / "swiss-tunnel.csv")
    page = open_page(Site(readings=readings))
    assert not page.get("deck_gl_json_chart")
    assert page.get("plotly_chart")
    table, charge = page.dataframe[0].value, page.number_input("charge").value
    points = pd.DataFrame({"distance_m": table["Distance (m)"], "charge_kg": charge})
    expected = vibcore.fit(readings).predict(points).to_frame()["ppv_p95_mm_s"]
    assert table["95 % bound (mm/s)"].tolist() == pytest.approx(expected.tolist())
    assert ((table["Largest charge (kg)"] >= charge) == (table["Verdict"] == "✓ Complies")).all()


def test_a_hole_list_sets_the_charge_per_delay_and_shows_which_holes_overlap(open_page):
    holes = {"longitude": 140.08, "latitude": [39.9862, 39.98623, 39.98626, 39.98629], "time_ms": [0, 25, 30, 50]}
    shot = Shot.from_holes(pd.DataFrame(holes).assign(charge_kg=12.0))
    page = open_page(planned_shots=(shot,), **{"forecast-tab": "Timing"})
    assert (page.number_input("charge").value, page.number_input("charge").disabled) == (24, True)
    traces = {trace["name"]: trace for trace in json.loads(page.get("plotly_chart")[0].proto.spec)["data"]}
    assert traces["Hole that overlaps another"]["text"] == ["2", "3"]


def test_a_saved_plan_keeps_its_forecast_and_is_compared_and_reopened(open_page):
    tab = {"forecast-tab": "Saved plans"}
    page = open_page(**tab)
    labelled(page.text_input, "Save this").set_value("*North* face")
    labelled(page.button, "Save plan").click()
    run(page, **tab).number_input("charge").set_value(15.0)
    labelled(run(page, **tab).selectbox, "Compare").select_index(0)
    labelled(page.selectbox, "Set it against").select_index(0)
    listed, compared, measured = (table.value for table in run(page, **tab).dataframe)
    assert listed[["Plan", "Charge (kg)"]].to_numpy().tolist() == [["*North* face", 30]]
    assert compared["Change"].between(-60, -10).all()
    last = QUARRY.readings[QUARRY.readings["time"] == QUARRY.readings["time"].max()].set_index("station")
    assert measured["Measured (mm/s)"].tolist() == last["ppv_mm_s"][measured["Receptor"]].tolist() != []
    labelled(page.button, "Open on the map").click()
    assert run(page, **tab).number_input("charge").value == 30


def test_a_progress_bar_does_not_move_what_follows_it():
    def script():
        import time

        import streamlit as st

        from pages.parts.cached import computed

        computed("slow once", lambda _: time.sleep(0.7), "Waiting")
        st.text("The map")

    page = AppTest.from_function(script, default_timeout=60)
    slow, ready = ([each.type for each in run(page).main.children.values()] for _ in range(2))
    assert slow == ready
