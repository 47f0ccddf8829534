"""The one checked table of readings, which every model, verdict and report starts from."""

from vibcore.readings.audit import judgeable
from vibcore.readings.check import check_readings, distances
from vibcore.readings.keys import blast_keys, station_keys

__all__ = ["blast_keys", "check_readings", "distances", "judgeable", "station_keys"]
