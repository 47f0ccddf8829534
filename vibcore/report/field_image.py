"""A field as a picture: its bands, their colours and their legend. The map and the report share them."""

import base64
import io
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PIL import Image, ImageFilter

from vibcore.arrays import Flags, Floats
from vibcore.units import Units, figure

# Each ramp gets steadily darker, or darker away from its middle, so that its order survives colour blindness.
HEAT = ("#fdf6c9", "#fde391", "#fbbf67", "#f2905a", "#da5f62", "#ab3a76", "#6b2477", "#2f1552")
CALM = ("#ffffff", "#fdf6c9", "#fde391")
COOL = ("#f4fad2", "#c9eab4", "#86cfbb", "#45b2c4", "#248cbd", "#245ea6", "#22348c", "#0d1d58")
EITHER_WAY = ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b")
OPACITY = 0.62
_PIXELS = 640


def rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def mixed(ramp: tuple[str, ...], count: int) -> list[str]:
    """This many colours at even steps along a ramp.

    >>> mixed(("#000000", "#fefefe"), 3)
    ['#000000', '#7f7f7f', '#fefefe']
    """
    stops, places = np.array([rgb(colour) for colour in ramp]), np.linspace(0, len(ramp) - 1, count)
    channels = np.column_stack([np.interp(places, range(len(ramp)), channel) for channel in stops.T])
    return [f"#{bytes(colour).hex()}" for colour in channels.round().astype(np.uint8)]


@dataclass(frozen=True)
class Bands:
    """Steps of colour. There is a band below the first level and one above the last."""

    title: str
    levels: tuple[float, ...]
    """In stored units, ascending."""
    labels: tuple[str, ...]
    """The levels as the reader sees them."""
    ramp: tuple[str, ...] = HEAT
    clear_below: bool = False
    """Whether the ground under the first level is left unpainted."""

    @classmethod
    def of(cls, column: str, words: str, shown: tuple[float, ...], units: Units, ramp: tuple[str, ...] = HEAT) -> Bands:
        """Bands of a column, at levels that are given in the reader's units."""
        stored = tuple(units.stored(column, level) for level in shown)
        return cls(units.label(column, words), stored, tuple(map(figure, shown)), ramp)

    @property
    def colours(self) -> list[list[int]]:
        """Red, green, blue and opacity of each band."""
        colours = [[*rgb(colour), round(255 * OPACITY)] for colour in mixed(self.ramp, len(self.levels) + 1)]
        colours[0][3] *= not self.clear_below
        return colours

    @property
    def ranges(self) -> list[str]:
        """Each band in words.

        >>> Bands.of("ppv_mm_s", "PPV", (1, 2, 5), Units()).ranges
        ['under 1', '1 – 2', '2 – 5', 'over 5']
        """
        between = [f"{low} – {high}" for low, high in pairwise(self.labels)]
        return [f"under {self.labels[0]}", *between, f"over {self.labels[-1]}"]


def round_levels(low: float, high: float, most: int = 7) -> tuple[float, ...]:
    """Round numbers that span a range of positive values in about equal ratios.

    >>> round_levels(8, 300), round_levels(14, 42)
    ((10.0, 20.0, 50.0, 100.0, 200.0), (15.0, 20.0, 25.0, 30.0, 40.0))
    """
    for steps in ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        every = [float(f"{step}e{power}") for power in range(-4, 10) for step in steps]
        inside = [level for level in every if low < level < high]
        if len(inside) <= most:
            break
    return tuple(inside) or (float(f"{high:.2g}"),)


def field_png(values: Floats, bands: Bands, hatched: Flags | None = None, inside: Flags | None = None) -> str:
    """A grid, whose row 0 is south, as the data URL of a banded image. Only `inside` is painted, and no NaN.

    `hatched` ground, such as that outside the data's reach, is paler and struck through.
    """

    def enlarged(image: Image.Image) -> np.ndarray:
        return np.asarray(image.resize((_PIXELS, _PIXELS), Image.Resampling.BILINEAR))[::-1]

    def rounded(flags: Flags) -> Flags:
        """Without the cells' corners."""
        return enlarged(Image.fromarray(flags * np.uint8(255)).filter(ImageFilter.GaussianBlur(0.9))) > 127

    smooth, colours = enlarged(Image.fromarray(np.minimum(values, 1e30).astype(np.float32))), np.array(bands.colours)
    band = np.zeros(smooth.shape, dtype=np.uint8)
    for level in bands.levels:
        band += smooth >= level
    count, steps = len(colours), np.arange(_PIXELS, dtype=np.int16)
    if hatched is not None and hatched.any():
        stroke = ((steps[:, None] + steps) & 7 == 0).view(np.uint8)
        band += rounded(hatched) * (stroke + 1) * np.uint8(count)
    band[np.isnan(smooth) if inside is None else np.isnan(smooth) | ~rounded(inside)] = 3 * count
    pale, struck = colours * [1, 1, 1, 0.8], np.tile([110, 118, 128, 110], (count, 1))
    palette = np.vstack([colours, pale, struck, colours[0] * [1, 1, 1, 0]]).astype(np.uint8)
    image, file = Image.fromarray(band), io.BytesIO()
    image.putpalette(palette.tobytes(), "RGBA")
    image.save(file, "PNG", compress_level=3)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
