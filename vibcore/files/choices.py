"""What a file cannot say for itself, and the error that asks for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from vibcore.errors import InputError


@dataclass(frozen=True)
class Choices:
    """The user's answers about a file, as plain JSON values. Each has a command-line option of the same name."""

    crs: str | None = None
    """The EPSG code of eastings and northings."""
    control_points: Sequence[Sequence[float]] = ()
    """For a local grid: easting, northing, longitude and latitude of two or more marks."""
    grid_unit: str = "m"
    """Of the local grid. The control points' scale shows whether it is right."""
    encoding: str = "utf-8"
    sheets: Sequence[str] = ()
    dates: str | None = None
    """"dmy", "mdy" or "ymd"."""
    decimal: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)
    """By header; or by quantity ("velocity", "length"...), for the headers that state no unit or a wrong one."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The public column for a header, or "" to keep it as the user's own."""
    kind: str | None = None


_OPTIONS = {
    "crs": "Name the grid with --crs, such as --crs EPSG:32633, or give a local grid's --control-points.",
    "encoding": "Name its encoding with --encoding, such as cp1252, gb18030 or utf-16.",
    "sheets": "Choose with --sheet NAME, once for each.",
    "dates": "Say which with --dates dmy or --dates mdy.",
    "decimal": "Say which with --decimal point or --decimal comma.",
    "columns": 'Say what a column holds with --column, such as --column "Q=charge_kg".',
}


class Question(InputError):
    """A file that could be read in more than one way.

    `topic` is the field of `Choices` that settles it, and `about` holds the quantities or columns in question.
    """

    def __init__(self, cause: str, topic: str, remedy: str = "", about: Sequence[str] = ()) -> None:
        super().__init__(f"{cause} {remedy or _OPTIONS[topic]}")
        self.cause, self.topic, self.about = cause, topic, about
