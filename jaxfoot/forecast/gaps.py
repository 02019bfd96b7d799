"""Restoring gaps."""

LONGEST_GAP_SECONDS = 6.0
