"""The report's map, laid out in pixels for its template. It has no basemap, so it needs no network."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from unicodedata import east_asian_width

import numpy as np
import pandas as pd
import shapely

from vibcore.arrays import Floats, numbers, texts
from vibcore.geometry import Bounds, offsets
from vibcore.report.field_image import Bands, field_png, round_levels
from vibcore.report.field_layers import Drawing
from vibcore.report.markers import markers_svg
from vibcore.site import Site

WIDTH, HEIGHT = 680, 420
_MOST_NAMED, _CROWD = 40, 150
_LONGEST_NAME = 28


@dataclass
class ReportMap:
    """North is up, and the view fills the frame's width or its height."""

    site: Site
    view: Bounds
    image: dict[str, Any] = field(default_factory=dict)
    bands: Bands | None = None
    lines: list[tuple[str, str]] = field(default_factory=list)
    """A style's name, and an SVG path."""
    marks: list[tuple[str, int, Floats]] = field(default_factory=list)
    """A marker's name, its size, and where it stands."""
    labels: list[tuple[str, float, float, str]] = field(default_factory=list)
    keys: dict[str, str] = field(default_factory=dict)
    """The legend's words for each style or marker in use."""
    _taken: list[list[float]] = field(
        default_factory=lambda: [[0, HEIGHT - 45, 190, HEIGHT], [WIDTH - 40, 0, WIDTH, 50]]
    )

    size = WIDTH, HEIGHT
    icon = staticmethod(markers_svg)

    @property
    def metres_a_pixel(self) -> float:
        return float(max(np.divide(offsets(*self.view), self.size)))

    @property
    def _per_degree(self) -> Floats:
        return np.divide(offsets(*self.view), np.subtract(self.view[2:], self.view[:2])) / self.metres_a_pixel * [1, -1]

    def pixels(self, positions: Any) -> Floats:
        middle = np.add(self.view[:2], self.view[2:]) / 2
        return ((np.reshape(positions, (-1, 2)) - middle) * self._per_degree + np.divide(self.size, 2)).round(1)

    def add_field(self, drawing: Drawing) -> None:
        (left, bottom), (right, top) = self.pixels(drawing.grid.bounds)
        picture = field_png(drawing.values, drawing.bands, drawing.hatched)
        self.image = {"href": picture, "x": left, "y": top, "width": right - left, "height": bottom - top}
        self.bands = drawing.bands
        self.add_lines("contour", (line for level in drawing.contours for line in level))
        self.add_lines("limit", drawing.limit_lines, drawing.limit_words)
        if drawing.hatched.any():
            self.keys["hatch"] = "Outside the data: less certain"

    def add_lines(self, style: str, lines: Iterable[Floats], words: str = "") -> None:
        paths = ["M" + " ".join(f"{x:g},{y:g}" for x, y in self.pixels(line).tolist()) for line in lines]
        if paths:
            self.lines.append((style, "".join(paths)))
            self.keys |= {style: words} if words else {}

    def add_site(self, readings: pd.DataFrame, blasts: pd.DataFrame, shots: str) -> None:
        """Outlines, the receptors' own shapes, and where these readings were taken and these shots were fired."""
        outlines = self.site.outlines
        for style, words, shapes in (
            ("pit", "Pit", outlines["geometry"][outlines["kind"] == "pit"]),
            ("boundary", "Site boundary", outlines["geometry"][outlines["kind"] != "pit"]),
            ("shape", "", self.site.receptors.get("geometry", ())),
        ):
            parts = shapely.get_parts([shape for shape in shapes if isinstance(shape, shapely.Geometry)])
            edges = [*shapely.get_rings(parts), *parts[shapely.get_dimensions(parts) == 1]]
            self.add_lines(style, map(shapely.get_coordinates, edges), words)
        self.add_marks("past blast", positions(blasts, "blast_"), shots, 13)
        self.add_marks("monitor", positions(readings, "station_"), "Monitor", 15)

    def add_marks(self, marker: str, places: Any, words: str, size: int = 18) -> None:
        points = self.pixels(places).round()
        if len(points := np.unique(points[self._shown(points)], axis=0)):
            self.marks.append((marker, size if len(points) < _CROWD else size // 2, points))
            self.keys[marker] = words

    def add_receptors(self, rows: pd.DataFrame, markers: dict[str, str]) -> None:
        """`rows` are worst first, and `markers` gives each verdict's symbol. The worst are on top, and named first."""
        size = 18 if len(rows) < _CROWD else 9
        for verdict, marker in reversed(markers.items()):
            self.add_marks(marker, positions(rows[rows["verdict"] == verdict]), verdict.capitalize(), size)
        named = rows.head(_MOST_NAMED if len(rows) < _CROWD else 5)
        points = self.pixels(positions(named))
        self._taken += np.hstack([points - size / 2.5, points + size / 2.5]).tolist()
        for name, point in zip(texts(named, "name").tolist(), points, strict=True):
            short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
            self._label("name", short, point, [(0, 1), (0, -1), (1, 0), (-1, 0)], size / 2)

    def add_levels(self, drawing: Drawing) -> None:
        for longitude, latitude, words in drawing.labels:
            self._label("level", words, self.pixels([longitude, latitude])[0], [(0, 0)], 0)

    def _shown(self, points: Floats) -> np.ndarray:
        return np.asarray(((points >= 0) & (points <= self.size)).all(axis=1))

    def _label(self, style: str, words: str, point: Floats, sides: list[tuple[int, int]], gap: float) -> None:
        """On the first side where it hides nothing, or not at all."""
        half = np.array([sum(5.2 if east_asian_width(letter) in "WF" else 2.8 for letter in words), 6])
        for side in sides:
            middle, taken = point + np.multiply(side, half + gap), np.array(self._taken)
            box = np.array([middle - half, middle + half])
            if self._shown(box).all() and not ((box[0] < taken[:, 2:]) & (box[1] > taken[:, :2])).all(axis=1).any():
                self._taken.append(box.ravel().tolist())
                self.labels.append((style, round(middle[0], 1), round(middle[1], 1), words))
                return

    @property
    def scale_bar(self) -> tuple[float, str]:
        """Its length in pixels, and in words."""
        units = self.site.units
        room = units.shown("distance_m", 170 * self.metres_a_pixel)
        length_m = units.stored("distance_m", round_levels(room / 1000, room, most=10)[-1])
        return round(length_m / self.metres_a_pixel, 1), units.text("distance_m", length_m)

    @property
    def centre(self) -> str:
        return position_text(np.mean(self.view[::2]), np.mean(self.view[1::2]))


def positions(table: pd.DataFrame, owner: str = "") -> Floats:
    return np.column_stack([numbers(table, f"{owner}longitude"), numbers(table, f"{owner}latitude")])


def position_text(longitude: Any, latitude: Any) -> str:
    """
    >>> position_text(-43.5, 20.123456)
    '20.12346° N, 43.50000° W'
    """
    return f"{abs(latitude):.5f}° {'NS'[int(latitude < 0)]}, {abs(longitude):.5f}° {'EW'[int(longitude < 0)]}"
