"""Everything that is known about one quarry or demolition job."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from vibcore.geometry import ElevationModel
from vibcore.units import Units


@dataclass(frozen=True)
class Settings:
    name: str = "New site"
    simulated: bool = False
    units: str = "metric"
    limit: str = "din4150-3:dwelling"
    """For receptors that name no limit of their own, and for the line on the map."""
    airblast_limit: str = ""
    confidence: float = 0.95
    model: str = "auto"
    constants: tuple[float, float] | None = None
    """The user's own K (mm/s) and b in PPV = K · scaled distance^−b, where the fit starts from."""
    basemap: str = "streets"
    tile_url: str = ""
    tile_credit: str = ""
    scenario: dict[str, Any] = field(default_factory=dict)
    """The blast or collapse that the map opens on."""
    mappings: dict[str, Any] = field(default_factory=dict)
    """How earlier files were understood, by their headers."""


@dataclass(frozen=True, eq=False)
class Site:
    """A value: change it with `dataclasses.replace`, never in place. Positions are WGS 84 degrees."""

    readings: pd.DataFrame = field(default_factory=pd.DataFrame)
    blasts: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The blast log, which may hold blasts that have no reading."""
    receptors: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["name", "longitude", "latitude"]))
    """Optionally with limit, airblast_limit, elevation_m, station, and the shapely `geometry` of a building or pipe."""
    outlines: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["name", "kind", "geometry"]))
    """Shapely shapes whose kind is "pit" or "boundary"."""
    limits: tuple[str, ...] = ()
    """The ids of the user's own permit limits."""
    plans: tuple[dict[str, Any], ...] = ()
    """Saved plans as plain JSON values, each with the forecast as it stood."""
    elevation: ElevationModel | None = None
    settings: Settings = field(default_factory=Settings)

    @property
    def units(self) -> Units:
        return Units(self.settings.units)

    @property
    def simulated(self) -> bool:
        """Whether anything shown of this site must be labelled as simulated."""
        return self.settings.simulated or ("simulated" in self.readings and bool(self.readings["simulated"].any()))
