"""Arrays in, arrays out: weighted NMF, the extreme learning machine and the grey wolf optimiser."""

from vibcore.solvers.elm import fit_elm, fit_gwo_elm

__all__ = ["fit_elm", "fit_gwo_elm"]
