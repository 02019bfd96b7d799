"""From a jaxpr to an ONNX graph. `interpreter` walks it, and the other files hold the rules."""

from jaxfoot.forecast.export.translation import (
    control,
    elementwise,
    indexing,
    products,
    reductions,
    shapes,
)
from jaxfoot.forecast.export.translation.interpreter import Translator, Untranslatable

RULES = {
    name: rule
    for family in (control, elementwise, indexing, products, reductions, shapes)
    for name, rule in family.RULES.items()
}
"""For each of JAX's primitives, a function of the translator, its operands and its parameters."""

__all__ = ["RULES", "Translator", "Untranslatable"]
