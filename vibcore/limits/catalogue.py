"""Finds the limit that an id or a receptor names. docs/limits.md describes the files in `standards/`."""

import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vibcore.arrays import texts
from vibcore.errors import InputError
from vibcore.limits.limit import Limit, Share, bands
from vibcore.limits.permit import read_permit

if TYPE_CHECKING:
    from vibcore.site import Site


@cache
def all_limits() -> tuple[Limit, ...]:
    """Every published limit, vibration and airblast alike, by standard."""
    files = sorted((Path(__file__).parent / "standards").glob("*.toml"))
    return tuple(limit for file in files for limit in _read_standard(file))


@lru_cache(maxsize=1024)
def get_limit(limit_id: str) -> Limit:
    """The limit with this id, in any case.

    >>> float(get_limit("din4150-3:dwelling").at(30)), float(get_limit("permit:6").at())
    (10.0, 6.0)
    """
    name = limit_id.strip().lower()
    if name.startswith("permit:"):
        return read_permit(name)
    known = {limit.id: limit for limit in all_limits()}
    if name in known:
        return known[name]
    near = [other for other in known if other.startswith(f"{name}:")] or get_close_matches(name[:80], known, n=1)
    hint = f" Did you mean {' or '.join(near[:3])}?" if near else ""
    raise InputError(
        f"There is no limit '{limit_id[:80]}'.{hint} 'vibcore limit' lists them all, and permit:6 is a flat 6 mm/s."
    )


def receptor_limits(site: Site, airblast: bool = False) -> list[Limit | None]:
    """Each receptor's own limit, else the site's, else None. The site's airblast limit skips pipes and tunnels."""
    column, kind = ("airblast_limit", "an airblast") if airblast else ("limit", "a vibration")
    default = getattr(site.settings, column)
    skipped = [bool(limit and limit.buried) for limit in receptor_limits(site)] if airblast else None
    limits: list[Limit | None] = []
    for row, own in enumerate(texts(site.receptors, column).tolist()):
        name = own.strip() or ("" if skipped and skipped[row] else default)
        try:
            limit = get_limit(name) if name else None
            if limit and limit.airblast != airblast:
                raise InputError(f"'{name}' is not {kind} limit. Choose one that is.")
        except InputError as error:
            raise InputError(f"Receptor '{site.receptors['name'].iloc[row]}', column {column}: {error}") from None
        limits.append(limit)
    return limits


def _read_standard(file: Path) -> Iterator[Limit]:
    standard = tomllib.loads(file.read_text(encoding="utf-8"))
    for name, own in standard.pop("class").items():
        entry = standard | own
        yield _limit(f"{file.stem}:{name}", entry)
        if "upper" in entry:
            upper = {"values": entry["upper"], "title": f"{entry['title']}, upper end"}
            yield _limit(f"{file.stem}:{name}-upper", entry | upper)


def _limit(limit_id: str, entry: dict[str, Any]) -> Limit:
    edges = entry.get("edges_m") or entry.get("edges_hz", ())
    if "values" in entry:
        points = bands(edges, entry["values"])
    else:
        points = tuple((float(hertz), float(value)) for hertz, value in entry.get("points") or [(0, entry["value"])])
    return Limit(
        id=limit_id,
        title=f"{entry['standard']}: {entry['title']}",
        points=points,
        by_distance="edges_m" in entry,
        share=Share(**entry["share"]) if "share" in entry else None,
        scaled_distances=bands(edges, entry["scaled_distances"]) if "scaled_distances" in entry else (),
        **{key: entry[key] for key in ("standard", "edition", "sourcing", "quantity")},
        **{key: entry[key] for key in ("lowest_hz", "buried", "note") if key in entry},
    )
