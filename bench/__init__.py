"""Assay beside its peers and the bare interpreter, as ratios in one run."""
