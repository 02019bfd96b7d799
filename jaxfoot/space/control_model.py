"""The constants of pitch control."""

import json
from importlib.resources import files
from typing import NamedTuple

from jaxtyping import ArrayLike, Float

Scalar = Float[ArrayLike, ""]


class ControlModel(NamedTuple):
    """The model's constants. It is a pytree, so they can be differentiated and fitted."""

    ball_speed: Scalar
    """Metres a second, on average over a pass."""
    player_speed: Scalar
    """Metres a second at which a player makes for the ball."""
    momentum: Scalar
    """A player sets out from where his velocity takes him in this many seconds."""
    attacker_delay: Scalar
    """Seconds before a team-mate of the passer sets out."""
    defender_delay: Scalar
    """Seconds before an opponent sets out."""
    timing_spread: Scalar
    """The scale, in seconds, of the logistic doubt about when a player arrives."""
    attacker_rate: Scalar
    """How often a second a team-mate who has reached the ball brings it under control."""
    defender_rate: Scalar
    """The same for an opponent."""
    interception_rate: Scalar
    """The same for an opponent who has reached a ball on its way."""
    loft_length: Scalar
    """A pass of this many metres is high enough at its middle to halve interceptions."""
    stray_length: Scalar
    """A pass of this many metres goes astray half of the time, with no opponent near."""


MODEL_FILE = files("jaxfoot.space") / "control.json"
FITTED = ControlModel(**json.loads(MODEL_FILE.read_text("utf-8"))["model"])
"""The constants that were fitted on the passes of SkillCorner's open match 2417."""
