"""Off-ball runs: detection, alignment, Bézier kernels, clustering, names and search."""
