"""Slow results, computed once for all browsers and kept by what they were computed from."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from functools import lru_cache
from hashlib import sha256
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

import vibcore
from vibcore.arrays import Progress
from vibcore.site import Site

if TYPE_CHECKING:
    from vibcore.models import Model

_starting = Lock()


class _Job(Future[Any]):
    """Runs in a thread of its own, so that a click, which stops the page's script, does not throw the work away."""

    share = 0.0

    def run(self, work: Callable[[Progress], object]) -> None:
        try:
            self.set_result(work(lambda share: setattr(self, "share", share)))
        except Exception as error:
            self.set_exception(error)


@lru_cache(maxsize=24)
def _job(_key: Hashable) -> _Job:
    return _Job()


def computed[Result](key: Hashable, work: Callable[[Progress], Result], doing: str = "") -> Result:
    """`work(progress)`, once for each key. If it is slow, a bar titled `doing` shows its progress."""
    with _starting:
        job = _job(key)
        if not (job.running() or job.done()):
            job.set_running_or_notify_cancel()
            Thread(target=job.run, args=[work], daemon=True).start()
    # The bar's place is kept on every run. If what follows it moved up, a map would be built anew and lose its camera.
    bar = st.empty() if doing else None
    if bar and not wait([job], timeout=0.4).done:
        while not wait([job], timeout=0.15).done:
            bar.progress(min(job.share, 1.0), f"{doing}…")
        bar.empty()
    return job.result()


@lru_cache(maxsize=8)
def readings_key(site: Site) -> Hashable:
    """Equal for two sites exactly when a fit would see the same data."""
    rows = pd.util.hash_pandas_object(site.readings, index=False).to_numpy() if site.readings.size else b""
    return tuple(site.readings.columns), sha256(bytes(rows)).digest(), str(site.settings.constants)


def fitted_model(site: Site, name: str | None = None, doing: str = "Learning from the readings") -> Model:
    """The named model, or the site's own choice, fitted to the site's readings."""
    model = name or site.settings.model

    def fit(progress: Progress) -> Model:
        """With frequency, which every verdict asks for, so that the bar covers the whole wait."""
        fitted = vibcore.fit(site.readings, model, 0, site.settings.constants, lambda share: progress(0.6 * share))
        fitted.fitted("frequency_hz", lambda share: progress(0.6 + 0.4 * share))
        return fitted

    return computed(("model", model, readings_key(site)), fit, doing)
