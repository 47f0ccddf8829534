"""A scenario in a page's address, so that a link restores it."""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from vibcore.errors import InputError
from vibcore.scenario import Shot, as_plain

NAMES = ("at", "kg", "shots")
MOST_PIECES, MOST_BYTES = 200, 500_000


def to_link(shots: Sequence[Shot]) -> dict[str, str]:
    """Readable for a plain blast; packed for holes or a collapse.

    >>> to_link([Shot(140.08, 39.99, 30.0)])
    {'at': '140.08,39.99', 'kg': '30.0'}
    """
    first, *others = plain = as_plain(shots)
    if not others and set(first) == {"longitude", "latitude", "charge_kg", "time_s"}:
        return {"at": f"{first['longitude']},{first['latitude']}", "kg": str(first["charge_kg"])}
    return {"shots": urlsafe_b64encode(zlib.compress(json.dumps(plain).encode())).decode()}


def from_link(query: Mapping[str, str]) -> tuple[Shot, ...]:
    """Empty if the address names no scenario."""
    try:
        if "at" in query:
            longitude, latitude = map(float, query["at"].split(","))
            return (Shot(longitude, latitude, float(query["kg"])),)
        if "shots" not in query:
            return ()
        plain = json.loads(zlib.decompressobj().decompress(urlsafe_b64decode(query["shots"]), MOST_BYTES))
        if not 0 < len(plain) <= MOST_PIECES:
            raise ValueError
        return tuple(_shot(values) for values in plain)
    except ValueError, TypeError, KeyError, AttributeError, RecursionError, zlib.error:
        raise InputError("The scenario in this link is incomplete or damaged.") from None


def _shot(values: dict) -> Shot:
    if holes := values.pop("holes", None):
        return Shot.from_holes(pd.DataFrame(holes, columns=["longitude", "latitude", "charge_kg", "time_ms"]))
    surface = str(values.pop("surface", ""))
    return Shot(**{name: float(value) for name, value in values.items()}, surface=surface)  # type: ignore[arg-type]


def forget() -> None:
    """Takes the scenario out of the address."""
    for name in NAMES:
        st.query_params.pop(name, None)
