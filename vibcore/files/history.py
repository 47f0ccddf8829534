"""The sites that this process has open, each with the changes that can be undone."""

from collections import deque
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import NamedTuple

from vibcore.files.site_file import Saved, read_revision, read_saved, write_site
from vibcore.site import Site

UNDO_STEPS = 20


class Change(NamedTuple):
    what: str
    before: Site


class History:
    """One site file as every browser sees it, so that all of them share one copy in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.changes: deque[Change] = deque(maxlen=UNDO_STEPS)
        self._saved: Saved | None = None
        self._lock = RLock()

    def latest(self) -> Saved:
        with self._lock:
            if self._saved is None or read_revision(self.path) != self._saved.revision:
                self._saved = read_saved(self.path)
                self.changes.clear()  # An undo would also drop what the other program has saved.
            return self._saved

    def save(self, site: Site, what: str, over: Saved) -> Saved:
        with self._lock:
            self.latest()
            self._saved = write_site(site, self.path, over)
            if self._saved.revision != over.revision:
                self.changes.append(Change(what, over.site))
            return self._saved

    def undo(self, over: Saved) -> Saved:
        with self._lock:
            saved = self.latest()
            if self.changes:
                saved = self._saved = write_site(self.changes[-1].before, self.path, over)
                self.changes.pop()
            return saved


@lru_cache(maxsize=16)
def history(path: Path) -> History:
    return History(path)
