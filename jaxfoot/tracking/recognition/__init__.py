"""Recognising play that was seen before, whatever its file, names, clock or orientation."""

from jaxfoot.tracking.recognition.duplicates import DistinctMatches
from jaxfoot.tracking.recognition.fingerprint import Fingerprint

__all__ = ["DistinctMatches", "Fingerprint"]
