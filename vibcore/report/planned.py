"""A planned blast or collapse with its forecast: what the report and the exports are made from."""

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from vibcore.assessment import air_limits_of, assess
from vibcore.demolition.wording import unfounded
from vibcore.geometry import Bounds
from vibcore.limits import QUANTITIES, Limit, get_limit, receptor_limits
from vibcore.models import Forecast, Model
from vibcore.report.field_extent import opening_view
from vibcore.report.field_layers import percent
from vibcore.report.verdicts import worst_first
from vibcore.scenario import Shot, as_plain, forecast_at, forecast_receptors
from vibcore.site import Site


@dataclass(frozen=True, eq=False)
class Planned:
    model: Model
    site: Site
    shots: tuple[Shot, ...]
    name: str = ""

    @cached_property
    def forecast(self) -> Forecast:
        return forecast_receptors(self.model, self.site, self.shots)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        return assess(self.forecast, self.site)

    @cached_property
    def probe(self) -> Forecast:
        """Tells the leap beyond the data, even with no receptors."""
        nearby = pd.DataFrame({"longitude": [self.shots[0].longitude + 0.01], "latitude": self.shots[0].latitude})
        return self.forecast if len(self.forecast) else forecast_at(self.model, self.site, self.shots, nearby)

    @property
    def unfounded(self) -> bool:
        """Whether the data cannot carry it, so that no chance or limit line may be shown as a result."""
        return unfounded(self.probe)

    @property
    def with_scenario(self) -> Site:
        """The site, with these shots as the ones that it has planned."""
        return replace(self.site, settings=replace(self.site.settings, scenario={"shots": as_plain(self.shots)}))

    @cached_property
    def view(self) -> Bounds:
        return opening_view(self.model, self.site, self.shots)

    @cached_property
    def limits(self) -> list[Limit]:
        """The site's own, which the map draws, and then each other that a receptor has."""
        own = [*receptor_limits(self.site), *air_limits_of(self.site, self.forecast)]
        return list({limit.id: limit for limit in (get_limit(self.site.settings.limit), *own) if limit}.values())

    def table(self) -> pd.DataFrame:
        """Every receptor, worst first, in numbers and in the site's units."""
        rows, units = worst_first(self.verdicts), self.site.units
        bound = f"{percent(self.site.settings.confidence)} bound"
        rows = rows.assign(
            usage=100 * rows["usage"],
            chance=100 * rows["chance"],
            quantity=rows["quantity"].map(QUANTITIES),
            limit=rows["limit"].map({limit.id: limit.label(units) for limit in self.limits}),
        )
        headings = {
            "name": "Receptor",
            "verdict": "Verdict",
            "distance_m": "Distance",
            "median_mm_s": "Median",
            "bound_mm_s": bound,
            "limit_mm_s": "Limit",
            "usage": "Of limit (%)",
            "chance": "Chance over (%)",
            "frequency_hz": "Frequency",
            "airblast_bound_db": f"Airblast, {bound}",
            "airblast_limit_db": "Airblast limit",
            "limit": "Judged by",
            "quantity": "Judged on",
            "note": "Note",
        }
        table = units.table(rows, headings).round(4)
        return table.assign(Longitude=rows["longitude"].round(7), Latitude=rows["latitude"].round(7))
