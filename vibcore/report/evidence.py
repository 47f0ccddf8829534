"""What lets a reader check a report: the hash of its data, that data as a file, and the command that redoes it."""

import io
import shlex
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from vibcore.files.site_file import fingerprint, site_bytes
from vibcore.files.sites import file_stem
from vibcore.site import Settings, Site

if TYPE_CHECKING:
    from vibcore.scenario import Shot

SHORT_HASH = 16
_SIZE_OPTIONS = {"charge_kg": "charge", "mass_kg": "mass", "drop_height_m": "height"}


def data_hash(site: Site) -> str:
    """SHA-256 of the readings, blast log, receptors, outlines and ground heights. Plans and settings are no part."""
    readings = site.readings.drop(columns="origin", errors="ignore")  # A file under another name is the same data.
    return fingerprint(replace(site, readings=readings, limits=(), plans=(), settings=Settings()))


def data_file_name(site: Site, hashed: str) -> str:
    return f"{file_stem(site.settings.name)}-{hashed[:8]}.gpkg"


def with_its_data(site: Site, report_name: str, report: bytes) -> bytes:
    """A zip of a report and the site file that its command names, less all that the report does not rest on."""
    kept = ("name", "simulated", "units", "limit", "airblast_limit", "confidence", "model", "constants", "scenario")
    settings = {name: getattr(site.settings, name) for name in kept}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(report_name, report)
        data = site_bytes(replace(site, plans=(), settings=Settings(**settings)))
        archive.writestr(data_file_name(site, data_hash(site)), data)
    return content.getvalue()


def spelt_out(shots: Sequence[Shot]) -> list[str]:
    """A shot as options. Empty for pieces, holes, a surface or an elevation, which only a file can give."""
    shot = shots[0]
    if len(shots) > 1 or shot.holes or shot.surface or shot.elevation_m is not None:
        return []
    sizes = (f"--{_SIZE_OPTIONS[column]}={shot.size(column)}" for column in shot.source.columns)
    return [f"--at={float(shot.longitude)},{float(shot.latitude)}", *sizes]


def period_options(start: date | None, end: date | None) -> list[str]:
    return [f"--{name}={day}" for name, day in (("from", start), ("to", end)) if day]


def command(site: Site, hashed: str, inputs: Sequence[str], subject: Sequence[str], seed: int) -> str:
    """Every setting is spelt out, so that the result does not change when the site's own settings do.

    `inputs` are the words that name the data; without them, it is the file that `with_its_data` packs.
    """
    settings = site.settings
    options = {
        "limit": settings.limit,
        "airblast-limit": settings.airblast_limit,
        "confidence": settings.confidence,
        "model": settings.model,
        "constants": ",".join(map(str, settings.constants or ())),
        "seed": seed,
        "show": settings.units,
        "data-hash": hashed[:SHORT_HASH],
    }
    stated = [f"--{name}={value}" for name, value in options.items() if value]
    files = inputs or [data_file_name(site, hashed)]
    return shlex.join(["vibcore", "report", *files, *subject, *stated, "-o", "recomputed.html"])
