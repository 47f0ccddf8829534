"""How much can be imported, and the ways in which a file is opened within those limits."""

import io
import zipfile
from pathlib import Path

from vibcore.errors import InputError
from vibcore.files.choices import Question

MAX_BYTES = 200 * 1024**2
MAX_COLUMNS = 250
MAX_SHAPES = 100_000


def check_bytes(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} holds over {MAX_BYTES // 1024**2} MB, which is the limit. Split it or crop it.")
    if size == 0:
        raise InputError(f"{name} is empty. Export it again.")


def check_count(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{name} has more than {limit:,} {what}, which is the limit. Keep those that matter here.")


def file_bytes(path: str | Path) -> bytes:
    path = Path(path)
    if not path.exists() or path.is_dir():
        raise InputError(f"There is no file {path}.")
    if path.is_file():  # A pipe has no size to ask for.
        check_bytes(path.name, path.stat().st_size)
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def open_zip(name: str, data: bytes) -> zipfile.ZipFile:
    """`zipfile` never reads past a member's declared size, so the declared sizes are the ones to check."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(f"{name}, once unzipped,", sum(member.file_size for member in archive.infolist()))
    return archive


def decoded(name: str, data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise Question(f"{name} is not {encoding} text.", "encoding") from error
    if "\0" in text:
        raise Question(f"{name} is not {encoding} text.", "encoding")
    return text
