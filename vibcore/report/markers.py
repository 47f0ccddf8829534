"""Map symbols. Verdicts differ in shape as well as in colour."""

from urllib.parse import quote

from vibcore.report.style import BLUE, INK

SIZE = 32
LIMIT_RED, _GREEN, _SLATE = "#c4161c", "#00795a", "#616e7c"
_CIRCLE, _TRIANGLE = "M16 4a12 12 0 1 0 .01 0z", "M16 2 31 28H1z"
# Outline, colour, and the white sign inside.
_SHAPES = {
    "complies": (_CIRCLE, _GREEN, "M10.5 16.5l4 4 7-8"),
    "may exceed": (_TRIANGLE, LIMIT_RED, "M16 12v7m0 4.5v.1"),
    "cannot assess": ("M16 1 31 16 16 31 1 16z", _SLATE, "M12.5 13c0-5 7-5 7-.5 0 3-3.5 2.5-3.5 5.5m0 4.5v.1"),
    "receptor": ("M16 4 29 16h-3v12H6V16H3z", _SLATE, ""),
    "monitor": ("M9 9h14v14H9z", BLUE, ""),
    "past blast": ("M16 10a6 6 0 1 0 .01 0z", INK, ""),
    "source": (
        "M16 1l3.5 7 7-2.5-2.5 7L31 16l-7 3.5 2.5 7-7-2.5L16 31l-3.5-7-7 2.5 2.5-7L1 16l7-3.5-2.5-7 7 2.5z",
        INK,
        "M16 16v.1",
    ),
}
MARKERS = tuple(_SHAPES)


def markers_svg(*names: str, scale: int = 1) -> str:
    """The data URL of these symbols in a row, each `SIZE` × `scale` pixels square."""
    drawn = "".join(
        f"<g transform='translate({SIZE * place})' stroke='#fff' stroke-linejoin='round' stroke-linecap='round'>"
        f"<path d='{outline}' fill='{colour}' stroke-width='2'/><path d='{sign}' fill='none' stroke-width='2.8'/></g>"
        for place, (outline, colour, sign) in enumerate(_SHAPES[name] for name in names)
    )
    width = SIZE * len(names)
    box = f"width='{width * scale}' height='{SIZE * scale}' viewBox='0 0 {width} {SIZE}'"
    return "data:image/svg+xml," + quote(f"<svg xmlns='http://www.w3.org/2000/svg' {box}>{drawn}</svg>", safe=" /=:")
