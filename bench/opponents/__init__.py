"""The same work in PyTorch and SciPy."""
