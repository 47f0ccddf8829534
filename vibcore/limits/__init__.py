"""Vibration and airblast limits: published standards from `standards/*.toml`, and the user's own permits."""

from vibcore.limits.catalogue import all_limits, get_limit, receptor_limits
from vibcore.limits.limit import QUANTITIES, UNKNOWN_FREQUENCY_HZ, Limit, Share
from vibcore.limits.permit import permit_id

__all__ = [
    "QUANTITIES",
    "UNKNOWN_FREQUENCY_HZ",
    "Limit",
    "Share",
    "all_limits",
    "get_limit",
    "permit_id",
    "receptor_limits",
]
