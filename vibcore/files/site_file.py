"""A site in one GeoPackage. A save is one SQLite transaction, so the file holds the old site or the new one."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from shapely.errors import ShapelyError

from vibcore import __version__
from vibcore.errors import InputError
from vibcore.files.geopackage import Column, has_table, read_layer, start_geopackage, write_layer
from vibcore.files.site_parts import POSITIONS, from_table, to_table
from vibcore.site import Site

FORMAT_VERSION = 1


class ChangedElsewhereError(InputError):
    """The file is no longer as the writer last saw it."""


class Saved(NamedTuple):
    """A site as it stood in its file."""

    site: Site
    revision: str
    """The file's list of columns and their hashes, which differs whenever its content does."""


def is_site_file(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".gpkg"


def holds_a_site(path: Path) -> bool:
    """Whether a file may be a site. One that is damaged or locked may be."""
    try:
        with _reading(path) as database:
            return has_table(database, "vibcore")
    except InputError:
        return is_site_file(path)


def read_site(path: str | Path) -> Site:
    """The site in a file. One that is damaged, or from a newer version, raises InputError and is not touched."""
    return read_saved(path).site


def read_saved(path: str | Path) -> Saved:
    with _reading(Path(path)) as database:
        return _read(database, Path(path))


def read_revision(path: Path) -> str:
    with _reading(path) as database:
        return _revision(database, path)


def read_name(path: Path) -> str:
    """The site's name, without the cost of reading its tables."""
    with _reading(path) as database:
        columns = _contents(_revision(database, path))["settings"]
        return from_table("settings", read_layer(database, "settings", columns)).name


def write_site(site: Site, path: str | Path, over: Saved | None = None) -> Saved:
    """Saves a site, and keeps any layers that a GIS has added to the file.

    With `over`, raises ChangedElsewhereError unless the file still holds that, and writes only the parts that differ.
    """
    path = Path(path)
    try:
        with closing(_connect(path, "rw" if over else "rwc")) as database:
            database.execute("PRAGMA secure_delete = ON")  # What the user removes must not travel on in free pages.
            database.execute("BEGIN IMMEDIATE")
            if over and _revision(database, path) != over.revision:
                raise ChangedElsewhereError(
                    "Not saved: this site has been changed in another tab or program. "
                    "Load the latest, then make your change again."
                )
            if not over and not _is_empty(database):
                with _refusing_damage(path):
                    _read(database, path)
            revision = _write(database, site, over)
            database.execute("COMMIT")
    except sqlite3.Error as error:
        raise InputError(
            f"{path.name} could not be saved ({error}), and is as it was. "
            "Check that the disk has room and that you may write there, then try again."
        ) from error
    return Saved(site, revision)


def site_bytes(site: Site) -> bytes:
    """A site file's content, for a download."""
    with closing(sqlite3.connect(":memory:")) as database:
        _write(database, site, None)
        database.commit()
        return database.serialize()


def fingerprint(site: Site) -> str:
    """SHA-256 over the hashes of every column of every part: the same for the same site, in any file."""
    with closing(sqlite3.connect(":memory:")) as database:
        return hashlib.sha256(_write(database, site, None).encode()).hexdigest()


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    database = sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True, isolation_level=None, timeout=30)
    database.execute("PRAGMA trusted_schema = OFF")
    # The last argument names the trigger or view that asks. Whatever those do is the choice of the file's author.
    database.set_authorizer(lambda *request: sqlite3.SQLITE_DENY if request[-1] else sqlite3.SQLITE_OK)
    return database


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise InputError(f"There is no site file at {path}. Check the name.")
    # Opened for writing where that is allowed, so that SQLite can roll back a save that was cut short.
    with _refusing_damage(path), closing(_connect(path, "rw")) as database:
        database.execute("BEGIN")
        yield database


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        sqlite3.Error,
        ShapelyError,
        ArithmeticError,
        AttributeError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise InputError(f"{path.name} is locked by another program. Close it there and try again.") from error
        raise InputError(
            f"{path.name} is damaged ({error}), and has been left untouched. Open a backup or a downloaded copy."
        ) from error


def _is_empty(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT 1 FROM sqlite_master").fetchone()


def _revision(database: sqlite3.Connection, path: Path) -> str:
    if not has_table(database, "vibcore"):
        raise InputError(
            f"{path.name} is not a Vibcore site file. To use a GeoPackage's houses or outlines, import it into a site."
        )
    [version] = database.execute("SELECT format_version FROM vibcore").fetchone()
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path.name} is from a newer Vibcore (format {version}; this one reads format {FORMAT_VERSION}), "
            "and has been left untouched. Update Vibcore to open it."
        )
    return database.execute("SELECT contents FROM vibcore").fetchone()[0]


def _contents(revision: str) -> dict[str, list[Column]]:
    return {part: [Column(*column) for column in columns] for part, columns in json.loads(revision).items()}


def _read(database: sqlite3.Connection, path: Path) -> Saved:
    revision = _revision(database, path)
    contents = _contents(revision)
    parts = {part: from_table(part, read_layer(database, part, contents[part])) for part in POSITIONS}
    return Saved(Site(**parts), revision)


def _write(database: sqlite3.Connection, site: Site, over: Saved | None) -> str:
    if _is_empty(database):
        start_geopackage(database)
        database.execute("CREATE TABLE vibcore (format_version INTEGER, written_by TEXT, contents TEXT)")
    contents = _contents(over.revision) if over else {}
    for part, position in POSITIONS.items():
        value = getattr(site, part)
        if not over or value is not getattr(over.site, part):
            table = to_table(part, value)
            from_table(part, table)  # Never save what would be refused on opening.
            contents[part] = write_layer(database, part, table, position)
    revision = json.dumps(contents)
    database.execute("DELETE FROM vibcore")
    database.execute("INSERT INTO vibcore VALUES (?, ?, ?)", [FORMAT_VERSION, __version__, revision])
    return revision
