"""Timing and accuracy suites, and their PyTorch and SciPy opponents. Not installed."""
