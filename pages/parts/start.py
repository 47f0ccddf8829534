"""Uses the second in which the browser loads Streamlit to import the libraries and to fit the opening site."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from threading import Lock, Thread

_importing = Lock()


def wait_for_imports() -> None:
    """Two threads that import one package at once can each be handed a half-made module."""
    with _importing:
        pass


def _prepare() -> None:
    with _importing:
        from threadpoolctl import threadpool_limits

        import pages.parts.forecast_maps  # noqa: F401
        from pages.parts.cached import fitted_model
        from vibcore.errors import InputError
        from vibcore.files.site_file import read_site
        from vibcore.files.sites import opening_path

        threadpool_limits(1)  # Idle threads spin, and take a core from the browser.
    with suppress(InputError):  # The page says what is wrong.
        fitted_model(read_site(opening_path()), doing="")


@asynccontextmanager
async def warm_up(_app: object) -> AsyncIterator[None]:
    Thread(target=_prepare, daemon=True).start()
    yield
