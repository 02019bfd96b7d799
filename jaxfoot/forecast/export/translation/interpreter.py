"""The walk through a jaxpr, which hands each equation to its rule."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from jax.extend import source_info_util
from jax.extend.core import Literal

from jaxfoot.forecast.export.translation.graph import Graph
from jaxfoot.forecast.export.translation.softmax import fused_softmax
from jaxfoot.forecast.export.translation.values import Untranslatable, Value, is_fixed

Rule = Callable[..., Any]
"""Gives a `Value` or a tensor's name for each result."""
_NEVER_FOLDED = ("broadcast_in_dim", "custom_jvp_call", "custom_vjp_call", "dim_as_value")


class Translator(Graph):
    """A graph that can add whole JAX functions to itself."""

    def __init__(self, batched_input: str, rules: Mapping[str, Rule]) -> None:
        super().__init__(batched_input)
        self._rules = rules

    def inline(self, function: Callable[..., Any], *operands: Any) -> Any:
        """Apply a JAX function to `Value`s, so that a rule may be written in simpler operations."""
        like = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype), operands)
        jaxpr, results = jax.make_jaxpr(function, return_shape=True)(*like)
        values = self.call(jaxpr, jax.tree.leaves(operands))
        return jax.tree.unflatten(jax.tree.structure(results), values)

    def call(self, closed: Any, operands: Sequence[Value]) -> list[Value]:
        jaxpr, constants = getattr(closed, "jaxpr", closed), getattr(closed, "consts", ())
        given = *map(Value.constant, constants), *operands
        values = dict(zip((*jaxpr.constvars, *jaxpr.invars), given, strict=True))
        makers = {result: equation for equation in jaxpr.eqns for result in equation.outvars}

        def read(atom: Any) -> Value:
            is_literal = isinstance(atom, Literal)
            return Value.constant(atom.val, atom.aval.dtype) if is_literal else values[atom]

        for equation in _needed(jaxpr):
            try:
                results = fused_softmax(self, equation, makers, read)
                results = results or self._results(equation, [*map(read, equation.invars)])
            except Untranslatable as error:
                error.place = error.place or source_info_util.summarize(equation.source_info)
                raise
            values.update(zip(equation.outvars, results, strict=True))
        return [*map(read, jaxpr.outvars)]

    def _results(self, equation: Any, operands: list[Value]) -> list[Value]:
        primitive, wanted = equation.primitive, [result.aval for result in equation.outvars]
        if all(0 in like.shape for like in wanted):
            return [_empty(like) for like in wanted]
        if _can_fold(equation, operands):
            # This is also what turns a network's random draws into constants.
            folded = primitive.bind(*(x.array for x in operands), **equation.params)
            return [*map(Value.constant, folded if primitive.multiple_results else [folded])]
        if primitive.name not in self._rules:
            raise Untranslatable(f"the operation `{primitive.name}`")
        results = self._rules[primitive.name](self, *operands, **equation.params)
        return [
            Value.tensor(x, like.dtype, like.shape) if isinstance(x, str) else x
            for x, like in zip(
                results if primitive.multiple_results else [results], wanted, strict=True
            )
        ]


def _needed(jaxpr: Any) -> list[Any]:
    """The equations that a result depends on."""
    needed, equations = set(map(id, jaxpr.outvars)), []
    for equation in reversed(jaxpr.eqns):
        if needed.intersection(map(id, equation.outvars)):
            needed.update(map(id, equation.invars))
            equations.append(equation)
    return equations[::-1]


def _can_fold(equation: Any, operands: list[Value]) -> bool:
    return (
        equation.primitive.name not in _NEVER_FOLDED
        and all(x.is_constant for x in operands)
        and all(is_fixed(atom.aval.shape) for atom in (*equation.invars, *equation.outvars))
    )


def _empty(like: Any) -> Value:
    stored = tuple(size if is_fixed((size,)) else 1 for size in like.shape)
    return Value(np.zeros(stored, like.dtype), like.dtype, like.shape, stored)
