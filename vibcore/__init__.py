"""Forecast ground vibration from blasts and collapses: `read_table`, `fit`, then `predict`."""

# Lazy, so that a command pays only for the libraries that it needs.
lazy from vibcore import solvers
lazy from vibcore.errors import InputError
lazy from vibcore.files.tables import read_table
lazy from vibcore.models import fit

__version__ = "0.2.0"
__all__ = ["InputError", "fit", "read_table", "solvers"]
