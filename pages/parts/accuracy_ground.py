"""The Accuracy page's maps: loud and quiet ground, and where to monitor next."""

import numpy as np
import streamlit as st

from pages.parts import draft
from pages.parts.cached import computed, fitted_model
from pages.parts.field_map import source_layers
from pages.parts.layers import dot_layer, image_layer, label_layer, marker_layer, site_layers
from pages.parts.map import legend, show_map
from pages.parts.verdicts import show_table
from vibcore.geometry import Grid
from vibcore.ground import ground_factors, station_factors
from vibcore.models import Model
from vibcore.models.model import LAW_ROOTS
from vibcore.planning.monitoring import BLASTS_RECORDED, monitor_next
from vibcore.report.accuracy_charts import station_chart
from vibcore.report.field_extent import CELLS, site_bounds, surroundings
from vibcore.report.field_image import EITHER_WAY, Bands
from vibcore.site import Site

_FACTORS = (0.5, 0.7, 0.9, 1.1, 1.4, 2.0)
_BANDS = Bands("PPV over the site law's (×)", _FACTORS, tuple(f"{each:g}" for each in _FACTORS), EITHER_WAY)


def ground_tab(model: Model, site: Site) -> None:
    learned, law = fitted_model(site, "auto") if model.name in LAW_ROOTS else model, fitted_model(site, "law")
    stations, shots, bounds = station_factors(learned, law), draft.planned_shots(site), site_bounds(site)
    mapped = bool(shots and stations["longitude"].notna().any())
    if stations.empty:
        st.info("Name each reading's station, or give its position, and the loud and the quiet ones show here.")
        return
    st.caption("Red ground shakes more than the site law says, and blue ground less. Dots are monitors.")
    if not (mapped and bounds):
        st.plotly_chart(station_chart(stations), theme=None)
        return
    left, right = st.container(key="pair").columns([2, 1], gap="medium")
    grid = Grid(surroundings(bounds), CELLS, CELLS)
    factors, outside = ground_factors(learned, law, site, shots, grid)
    colours = np.array(_BANDS.colours)[np.searchsorted(_FACTORS, stations["factor"])]
    tips = [f"{row.name}\n{row.factor:.2f} × the law, from {row.readings} readings" for row in stations.itertuples()]
    layers = image_layer("ground-factor", grid.bounds, factors, _BANDS, outside) + site_layers(site)
    layers += dot_layer("stations", stations["longitude"], stations["latitude"], colours, tips, radius=8)
    with left:
        key = legend(_BANDS, {"receptor": "Receptor"}, {"hatch": "Outside the data"})
        show_map(site, layers + source_layers(shots, site), "ground", height=500, width=880, key_html=key)
    right.plotly_chart(station_chart(stations), theme=None)


def monitor_tab(model: Model, site: Site) -> None:
    if not (len(site.receptors) and (shots := draft.planned_shots(site))):
        st.info("Add the houses, and place the next shot on the Forecast page, to see where a seismograph helps most.")
        st.page_link("pages/data.py", label="Add houses", icon=":material/upload:")
        return
    best = computed(("monitor", model, site, shots), lambda _: monitor_next(model, site, shots), "Weighing the houses")
    if best.empty:
        st.info("No receptor can be assessed for the planned shot, so none can be ranked.")
        return
    best = best.assign(order=best.index + 1, usage=100 * best["usage"], narrowing=100 * best["narrowing"])
    left, right = st.container(key="pair").columns([1, 1], gap="medium")
    with left:
        st.markdown(
            "A seismograph at these receptors would cut the doubt that limits you most: they are near their limits, "
            "and little is known of their ground."
        )
        headings = {"order": "Choice", "name": "Receptor", "usage": "Share of limit", "narrowing": "Bound should fall"}
        share = st.column_config.NumberColumn(format="%.0f %%")
        show_table(best, site, headings, usage=share, narrowing=share)
        st.caption(f"Expected after {BLASTS_RECORDED} recorded shots. A house that proves loud would see it rise.")
    layers = site_layers(site) + marker_layer("next", best["longitude"], best["latitude"], "monitor", best["name"], 36)
    labels = [f"Choice {row.order}: {row.name}" for row in best.itertuples()]
    layers += label_layer("order", best["longitude"], best["latitude"], labels, below=24)
    with right:
        key = legend(markers={"monitor": "Monitor", "receptor": "Receptor", "source": "Planned shot"})
        show_map(site, layers + source_layers(shots, site), "monitor", height=460, width=660, key_html=key)
