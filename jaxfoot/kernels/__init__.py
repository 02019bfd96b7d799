"""Tuned twins of plain functions, and every choice that depends on the device.

A twin computes what its plain function does, only sooner. The plain function stands where a reader
would look for it, under a decorator from this folder that decides which of the two runs.
"""

from jaxfoot.kernels.switches import TWINS, reverse_mode_only, without

__all__ = ["TWINS", "reverse_mode_only", "without"]
