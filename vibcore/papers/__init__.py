"""The two papers' experiments, rerun on the user's readings, and the other uses of WNMF."""
