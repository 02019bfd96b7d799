"""What-ifs as a coach draws them: runs and passes, what they are worth, and suggested runs."""

from jaxfoot.tactics.changes import PACES, Pass, Run
from jaxfoot.tactics.moment import Moment, Suggestion
from jaxfoot.tactics.what_if import Interval, Offer, WhatIf

__all__ = ["PACES", "Interval", "Moment", "Offer", "Pass", "Run", "Suggestion", "WhatIf"]
