"""What the map draws of a field: it must agree with the numbers."""

import base64
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import vibcore
from data.simulate import CENTRE, Quarry
from pages.parts.link import from_link, to_link
from vibcore.errors import InputError
from vibcore.geometry import bounds_around
from vibcore.report.field_extent import holds, opening_view
from vibcore.report.field_image import Bands, field_png
from vibcore.report.field_layers import draw_field, layer_bands
from vibcore.scenario import Shot, forecast_at
from vibcore.site import Settings, Site

READINGS = Quarry(seed=2).readings()
SHOTS = [Shot(*CENTRE, 26.0)]
VIEW = bounds_around([CENTRE[0]], [CENTRE[1]], 400)


@pytest.fixture(scope="module")
def model():
    return vibcore.fit(READINGS, "terrain")


def site_with(limit, **settings):
    return Site(readings=READINGS, settings=Settings(limit=limit, **settings))


def forecast_on(lines, model, site):
    points = pd.DataFrame(np.vstack(lines), columns=["longitude", "latitude"])
    return forecast_at(model, site, SHOTS, points, at_stations=False).ppv


@pytest.mark.parametrize("limit", [0.05, 1, 300])
def test_the_limit_line_is_closed_and_true_whether_it_is_far_near_or_tiny(model, limit):
    site = site_with(f"permit:{limit}")
    lines = draw_field(model, site, SHOTS, "median", VIEW).limit_lines
    assert all((line[0] == line[-1]).all() for line in lines)
    assert forecast_on(lines, model, site).bound() == pytest.approx(limit, rel=0.04)


def test_with_no_receptors_the_camera_opens_on_the_whole_limit_line(model):
    site = site_with("permit:0.1")
    view = opening_view(model, site, SHOTS)
    assert holds(view, np.vstack(draw_field(model, site, SHOTS, "bound", view).limit_lines)).all()


def test_each_contour_label_stands_where_the_forecast_has_its_value(model):
    site = site_with("permit:2", units="us")
    labels = draw_field(model, site, SHOTS, "median", VIEW).labels
    inches = [float(text.removesuffix(" in/s")) for *_, text in labels]
    assert len(labels) >= 4
    assert forecast_on([[at for *at, _ in labels]], model, site).median / 25.4 == pytest.approx(inches, rel=0.03)


@pytest.mark.parametrize("layer", ["bound", "chance", "frequency", "airblast"])
def test_every_ramp_darkens_steadily_so_that_it_needs_no_colour_vision(layer):
    lightness = np.array(layer_bands(site_with("permit:5"), layer).colours)[:, :3] @ [0.2126, 0.7152, 0.0722]
    assert (np.diff(lightness) < 0).all()


def test_north_is_up_in_the_picture_and_ground_outside_the_data_is_struck_through():
    values, bands = np.repeat([[1.0], [9.0]], 10, axis=0) * np.ones(20), Bands("PPV", (5,), ("5",))
    address = field_png(values, bands, np.tile(np.arange(20) >= 10, (20, 1)))
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGBA"))
    assert [pixels[-1, 0].tolist(), pixels[0, 0].tolist()] == bands.colours
    assert [len(np.unique(row, axis=0)) for row in (pixels[0, :100], pixels[0, -100:])] == [1, 2]


@pytest.mark.parametrize(
    "shots",
    [
        [Shot(-1.234567891, 53.1, 22.09999)],
        [replace(SHOTS[0], elevation_m=31.5)],
        [Shot.from_holes(pd.DataFrame({"longitude": [8.0, 8.0001], "latitude": 47.0, "charge_kg": 9, "time_ms": 0}))],
        [Shot(8.0, 47.0, mass_kg=1e5, drop_height_m=height, time_s=2.0, surface="soil") for height in (10.0, 30.0)],
    ],
)
def test_a_link_restores_its_scenario_exactly(shots):
    assert from_link(to_link(shots)) == tuple(shots)


@pytest.mark.parametrize(
    "query", [{"at": "8,47"}, {"at": "8", "kg": "3"}, {"at": "8,47", "kg": "nan"}, {"shots": "eJy"}]
)
def test_a_link_that_was_cut_short_is_refused(query):
    with pytest.raises(InputError):
        from_link(query)
