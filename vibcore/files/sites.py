"""Where sites are kept: the shipped examples, and the user's data folder."""

import os
import re
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from vibcore.errors import InputError
from vibcore.files.site_file import fingerprint, read_name, read_site, write_site
from vibcore.files.sizes import check_bytes
from vibcore.site import Settings, Site

EXAMPLES = ("quarry", "chimney", "fall-tests")
_PACKAGE = Path(__file__).resolve().parent.parent
DASHBOARD = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent
"""The folder of app.py and data/: inside the package in a wheel, beside it in a checkout."""


def example_path(name: str) -> Path:
    return DASHBOARD / "data" / f"{name}.gpkg"


def opening_path() -> Path:
    """The site that the dashboard opens on: the one named at the start, or the first example."""
    return Path(os.environ.get("VIBCORE_OPEN") or example_path(EXAMPLES[0])).resolve()


def is_example(path: Path) -> bool:
    return path.resolve() in map(example_path, EXAMPLES)


def data_folder() -> Path:
    """VIBCORE_HOME, or else the platform's place for a user's data."""
    usual = {
        "win32": os.environ.get("LOCALAPPDATA") or "~/AppData/Local",
        "darwin": "~/Library/Application Support",
    }.get(sys.platform, os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return Path(os.environ.get("VIBCORE_HOME") or Path(usual, "vibcore")).expanduser().resolve()


def own_sites() -> list[Path]:
    """The files in the data folder, the last changed first. An empty one is a site that is still being made."""
    files = {path: path.stat() for path in data_folder().glob("*.gpkg") if path.is_file()}
    return sorted((path for path, file in files.items() if file.st_size), key=lambda path: -files[path].st_mtime)


def site_title(path: Path) -> str:
    """What to call a site in a list. One that cannot be read goes by its file, and opening it tells why."""
    with suppress(InputError):
        return read_name(path)
    return path.name


def file_stem(name: str) -> str:
    """A name that any file system takes.

    >>> file_stem("../North Pit: 2"), file_stem("三倉鼻"), file_stem("?"), file_stem("Con")
    ('north-pit-2', '三倉鼻', 'site', 'con-site')
    """
    stem = "-".join(re.findall(r"\w+", name.lower()))[:50] or "site"
    return f"{stem}-site" if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem) else stem


def add_site(site: Site) -> Path:
    """Saves a site as a new file in the data folder. If its name is taken, it is numbered."""
    try:
        path, number = _claim(file_stem(site.settings.name))
    except OSError as error:
        raise InputError(
            f"No site can be saved in {data_folder()} ({error.strerror}). Set VIBCORE_HOME to a folder that has room."
        ) from error
    try:
        write_site(named(site, f"{site.settings.name} {number}") if number > 1 else site, path)
    except BaseException:
        path.unlink()
        raise
    return path


def site_for_table(site: Site, table_path: str | Path) -> Path:
    """The site file for a table named at the start: the same one as last time, while the table stays the same."""
    site = named(site, Path(table_path).stem)
    path = data_folder() / f"{file_stem(site.settings.name)}-{fingerprint(site)[:8]}.gpkg"
    if path not in own_sites():
        data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_site(site, path)
    return path


def receive_site(name: str, content: bytes) -> Path:
    """Copies an uploaded site into the data folder. Only what Vibcore itself reads is kept of it."""
    check_bytes(name, len(content))
    with TemporaryDirectory() as folder:
        upload = Path(folder) / f"{file_stem(Path(name).stem)}.gpkg"
        upload.write_bytes(content)
        site = read_site(upload)
    if site.settings.tile_url:  # Whoever made the file would learn where and when its reader looks.
        site = replace(site, settings=replace(site.settings, basemap=Settings.basemap, tile_url="", tile_credit=""))
    return add_site(site)


def named(site: Site, name: str) -> Site:
    return replace(site, settings=replace(site.settings, name=name))


def _claim(stem: str) -> tuple[Path, int]:
    """Makes an empty file that nobody else has made, even at the same moment."""
    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    number = 1
    while True:
        path = data_folder() / (f"{stem}-{number}.gpkg" if number > 1 else f"{stem}.gpkg")
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            number += 1
        else:
            return path, number
