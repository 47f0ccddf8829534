"""Files dropped on the dashboard, the answers given about them, and the site that they would make."""

from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from vibcore.demolition.job import new_site
from vibcore.errors import InputError
from vibcore.files import imports
from vibcore.files.choices import Choices, Question
from vibcore.files.imports import Imported
from vibcore.files.sheets import Sheet
from vibcore.geometry import offsets
from vibcore.readings.audit import too_thin
from vibcore.readings.merge import Merge, emptied, would_mix
from vibcore.readings.positions import ELSEWHERE_M, positions, table_positions
from vibcore.site import Site
from vibcore.sources import COLLAPSE, source_of

_GRID = ("crs", "control_points", "grid_unit")


@dataclass(eq=False)
class Part:
    """A sheet or a layer of a dropped file; or the whole file, if it is a raster or cannot be opened yet."""

    file: str
    data: bytes
    choices: Choices = field(default_factory=Choices)
    """Its `kind` is "" for a part that is left out."""
    sheet: Sheet | None = None
    signature: str = ""
    """The same for next week's file."""
    remembered: bool = False
    sure: bool = True
    """False if its kind or its grid is only a suggestion."""
    result: Imported | InputError | None = None
    asked: dict[str, list[str]] = field(default_factory=dict)
    """The topic of each question so far, with what it was about."""

    @property
    def name(self) -> str:
        return self.sheet.name if self.sheet else self.file

    @property
    def wanted(self) -> bool:
        return self.choices.kind != ""

    def answer(self, **choices: Any) -> None:
        self.choices, self.result = replace(self.choices, **choices), None


@dataclass(frozen=True)
class Preview:
    site: Site
    merges: list[tuple[Imported, Merge]]
    is_new: bool

    @property
    def doubt(self) -> str:
        return too_thin(self.site.readings) if any(it.kind == "readings" for it, _ in self.merges) else ""


def open_parts(name: str, data: bytes, site: Site, encoding: str = "") -> list[Part]:
    if imports.file_type(name) in imports.RASTER_TYPES:
        return [Part(name, data, Choices(kind="elevation"))]
    choices = Choices(encoding=encoding or Choices.encoding)
    try:
        sheets = imports.open_sheets(name, data, choices)
    except InputError as error:
        part = Part(name, data, choices)
        _fail(part, error)
        if "encoding" in part.asked and not encoding:
            for earlier in {it.get("encoding") for it in site.settings.mappings.values()} - {choices.encoding, None}:
                parts = open_parts(name, data, site, earlier)
                if any(it.remembered for it in parts):
                    return parts
        return [part]
    kinds = imports.likely_kinds(sheets, choices)
    parts = []
    for sheet, kind in kinds.items():
        # Two sheets of readings may be two years, or measurements and forecasts. Unnamed layers may be roads.
        rivals = sum(other == kind for other in kinds.values()) > 1 and kind not in ("pit", "boundary")
        title = sheet.part or sheet.file if sheet.shapes is not None or rivals else ""
        signature = sha256(repr([kind, title, *sheet.cells]).encode()).hexdigest()[:16]
        kind = kind or ("readings" if len(sheets) == 1 else "")
        part = Part(name, data, replace(choices, kind=kind), sheet, signature, sure=not rivals)
        if isinstance(earlier := site.settings.mappings.get(signature), dict) and set(earlier) <= set(asdict(choices)):
            part.choices, part.remembered, part.sure = (
                replace(Choices(**earlier), encoding=choices.encoding),
                True,
                True,
            )
        parts.append(part)
    return parts


def work_out(parts: list[Part], site: Site) -> None:
    """Gives each wanted part its result. One that lacks a grid is offered the grid of the others, or the site's."""
    grids = [asdict(part.choices) for part in parts] + list(site.settings.mappings.values())[::-1]
    usual = next((it for it in grids if it.get("crs") or it.get("control_points")), None)
    for part in sorted(parts, key=lambda part: part.choices.kind == "elevation"):
        if part.wanted and part.result is None:
            _understand(part, parts, site)
        lacks_grid = isinstance(part.result, Question) and part.result.topic == "crs"
        if lacks_grid and usual and part.sure and not (part.choices.crs or part.choices.control_points):
            part.answer(**{name: usual[name] for name in _GRID if name in usual})
            part.sure = False
            _understand(part, parts, site)


def imported(parts: list[Part]) -> list[Imported]:
    return [part.result for part in parts if part.wanted and isinstance(part.result, Imported)]


def needs_confirming(parts: list[Part]) -> bool:
    def clear(part: Part) -> bool:
        return isinstance(part.result, Imported) and part.sure and (part.remembered or not part.result.assumed)

    return not imported(parts) or not all(clear(part) for part in parts if part.wanted)


def must_be_new(site: Site, tables: list[Imported]) -> bool:
    """Measured and simulated readings never share a site."""
    records = [it for it in tables if it.kind == "readings"] or [it for it in tables if it.kind == "blasts"]
    return any(would_mix(site, it.content) for it in records) or (site.simulated and seems_new(site, tables))


def seems_new(site: Site, tables: list[Imported]) -> bool:
    """Whether these lie far from everything on the site, or are of falls where it has blasts."""
    readings = [it.content for it in tables if it.kind == "readings" and it.content["excluded"].eq("").any()]
    if len(site.readings) and any(source_of(table) is not source_of(site.readings) for table in readings):
        return True
    here = positions(site)
    there = np.vstack([here[:0], *(table_positions(it.content) for it in tables if it.kind != "elevation")])
    if not (len(here) and len(there)):
        return False
    return bool(np.hypot(*offsets(*np.median(here, axis=0), *np.median(there, axis=0))) > ELSEWHERE_M)


def preview(site: Site, tables: list[Imported], as_new: bool | None = None) -> Preview:
    """The site with these added. `as_new` overrules the guess whether they belong to another site."""
    is_new = must_be_new(site, tables) or (seems_new(site, tables) if as_new is None else as_new)
    if is_new:
        first = min(tables, key=lambda it: it.kind != "readings").name.partition(" [")[0]
        # Houses that leave a simulated demolition behind start a demolition of their own.
        falls = source_of(site.readings) is COLLAPSE and not any(it.kind in ("readings", "blasts") for it in tables)
        site = new_site(units=site.settings.units) if falls else emptied(site)
        site = replace(site, settings=replace(site.settings, name=Path(first).stem[:80]))
    return Preview(*imports.add_to_site(site, tables), is_new)


def remembering(site: Site, parts: list[Part]) -> Site:
    answers = {part.signature: asdict(part.choices) for part in parts if part.signature}
    return replace(site, settings=replace(site.settings, mappings=site.settings.mappings | answers))


def _understand(part: Part, parts: list[Part], site: Site) -> None:
    try:
        if part.sheet:
            part.result = imports.understand(part.sheet, part.choices)
        else:
            others = [it for it in imported(parts) if it.kind != "elevation"]
            part.result = imports.import_elevation(part.file, part.data, part.choices, preview(site, others).site)
    except InputError as error:
        _fail(part, error)


def _fail(part: Part, error: InputError) -> None:
    part.result = error
    if isinstance(error, Question):
        part.asked[error.topic] = list(dict.fromkeys([*part.asked.get(error.topic, []), *error.about]))
