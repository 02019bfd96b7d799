"""A run type in words, from its curve and from the runs that formed it."""

import numpy as np
import pandas as pd
from jaxtyping import Real

HEADINGS = {
    20: "straight forward",
    65: "forward and {}",
    115: "{}",
    160: "back and {}",
    181: "back",
}
"""By the greatest angle to the direction of attack, in degrees."""
LEVEL_METRES, CENTRAL_METRES, WIDE_METRES = 5.0, 8.0, 18.0


def describe(curve: Real[np.ndarray, "steps 2"], members: pd.DataFrame) -> str:
    """Such as "Mostly overlap: 21 m straight forward, from wide, behind the team; often LB"."""
    text = f"{course(curve, members.distance)}, {start(curve)}"
    if name := usual(members["name"]):
        text = f"{name.capitalize()}: {text}"
    return f"{text}; {position}" if (position := usual(members["position"])) else text


def course(curve: Real[np.ndarray, "steps 2"], distances: pd.Series) -> str:
    """The median run's length, and the type's heading.

    The curve's own length would mislead: where runs go different ways, it is shorter than any.
    """
    forward, leftward = curve[-1] - curve[0]
    net = np.hypot(forward, leftward)
    metres = distances.quantile(0.5, "lower") if len(distances) else net
    angle = np.degrees(np.arctan2(abs(leftward), forward))
    heading = next(words for most, words in HEADINGS.items() if angle < most)
    heading = heading.format("outwards" if leftward > 0 else "inwards")
    return f"{metres:.0f} m {heading if net >= metres / 2 else 'in various directions'}"


def start(curve: Real[np.ndarray, "steps 2"]) -> str:
    """Where in the team a type starts."""
    x, y = curve[0]
    lane = ("the middle", "the half-space", "wide")[
        np.digitize(abs(y), (CENTRAL_METRES, WIDE_METRES))
    ]
    depth = ("behind", "level with", "ahead of")[np.digitize(x, (-LEVEL_METRES, LEVEL_METRES))]
    return f"from {lane}, {depth} the team"


def usual(values: pd.Series) -> str:
    """The commonest value and how common it is; nothing where no value stands out."""
    shares = values.value_counts(normalize=True).sort_index()
    if not len(shares) or shares.max() < 0.25:
        return ""
    return f"{'mostly' if shares.max() > 0.5 else 'often'} {shares.idxmax()}"
