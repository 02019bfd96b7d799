"""Networks as pure Linen modules: arrays in, arrays out, no I/O."""

from jaxfoot.models.baller2vec import Baller2vec
from jaxfoot.models.blocks import MABD, SAB, over, time_encoding
from jaxfoot.models.fast import Fast
from jaxfoot.models.losses import energy_loss
from jaxfoot.models.lstm import Lstm
from jaxfoot.models.network import Network
from jaxfoot.models.paper import Paper
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.registry import ARCHITECTURES, Architecture, build, options_of
from jaxfoot.models.scene import (
    ATTACKER,
    ATTACKING_KEEPER,
    BALL,
    DEFENDER,
    DEFENDING_KEEPER,
    ROLES,
    Example,
    Future,
    Prediction,
    Scene,
    displacements,
    distance,
    last_seen,
)
from jaxfoot.models.simlpe import Simlpe
from jaxfoot.models.touches import who_has_ball
from jaxfoot.models.untrained import Coast, Velocity

__all__ = [
    "ARCHITECTURES",
    "ATTACKER",
    "ATTACKING_KEEPER",
    "BALL",
    "DEFENDER",
    "DEFENDING_KEEPER",
    "MABD",
    "ROLES",
    "SAB",
    "Architecture",
    "Baller2vec",
    "Coast",
    "Example",
    "Fast",
    "Future",
    "Lstm",
    "Network",
    "Paper",
    "Prediction",
    "Protocol",
    "Scene",
    "Simlpe",
    "Velocity",
    "build",
    "displacements",
    "distance",
    "energy_loss",
    "last_seen",
    "options_of",
    "over",
    "time_encoding",
    "who_has_ball",
]
