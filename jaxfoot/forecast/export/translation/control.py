"""Rules for operations that hold other functions: calls, branches and loops."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxfoot.forecast.export.translation.interpreter import Rule, Translator
from jaxfoot.forecast.export.translation.values import Untranslatable, Value

Values = Sequence[Value]
Step = Callable[[Translator, Value, Values], tuple[Value, Values]]
"""From a step's number and what it carries: whether to go on, and the new carry and any outputs."""
_YES = Value.constant(True)


def _call(graph: Translator, *operands: Value, **params: Any) -> Values:
    return graph.call(params["jaxpr" if "jaxpr" in params else "call_jaxpr"], operands)


def _composite(graph: Translator, *operands: Value, _prim: Any) -> Values:
    """Newer releases of JAX keep some functions whole, which can spell themselves out."""
    arguments = jax.tree.unflatten(_prim.in_tree, operands)
    return jax.tree.leaves(graph.inline(_prim.expand, *arguments))


def _branch(graph: Translator, index: Value, *operands: Value, branches: Any, **_: Any) -> Values:
    """All branches run, as they do under `vmap`, unless the choice is known."""
    if index.is_constant:
        return graph.call(branches[int(index.data)], operands)
    results = zip(*(graph.call(branch, operands) for branch in branches), strict=True)
    return [graph.inline(lax.select_n, index, *cases) for cases in results]


def _loop(graph: Translator, step: Step, steps: int, begin: Value, carry: Values) -> Values:
    body = graph.body()
    number, going = body.placeholder(np.dtype(np.int64), ()), body.placeholder(_YES.dtype, ())
    carried = [body.placeholder(x.dtype, x.shape) for x in carry]
    counter = Value.tensor(body.cast(number, np.int32), np.dtype(np.int32), ())
    go_on, results = step(body, counter, carried)
    outputs = {f"{number.data}_{place}": x for place, x in enumerate([go_on, *results])}
    inside = body.finished([number, going, *carried], outputs)
    names = graph.ops("Loop", len(results), np.int64(steps), begin, *carry, body=inside)
    return [
        Value.tensor(name, x.dtype, x.shape if place < len(carry) else (steps, *x.shape))
        for place, (name, x) in enumerate(zip(names, results, strict=True))
    ]


def _scan(
    graph: Translator,
    *operands: Value,
    jaxpr: Any,
    length: int,
    reverse: bool,
    **params: Any,
) -> Values:
    if "ft_in" in params:  # As newer releases of JAX describe the operands.
        num_consts, num_carry, _ = map(len, params["ft_in"].unpack())
    else:
        num_consts, num_carry = params["num_consts"], params["num_carry"]
    fixed, rest = operands[:num_consts], operands[num_consts:]
    carry: Values = rest[:num_carry]

    def step(graph: Translator, number: Value, carry: Values) -> tuple[Value, Values]:
        def items(number: Array, *sequences: Array) -> list[Array]:
            place = length - 1 - number if reverse else number
            return [lax.dynamic_index_in_dim(x, place, keepdims=False) for x in sequences]

        current = graph.inline(items, number, *rest[num_carry:])
        return _YES, graph.call(jaxpr, [*fixed, *carry, *current])

    try:
        results = _loop(graph, step, length, _YES, carry)
        carry, stacked = results[:num_carry], results[num_carry:]
    except Untranslatable:
        # With every step written out, the random draws of each are constants.
        outputs = []
        for number in range(length):
            results = step(graph, Value.constant(number, np.int32), carry)[1]
            carry = results[:num_carry]
            outputs.append(results[num_carry:])
        stacked = [graph.inline(jnp.stack, each) for each in zip(*outputs, strict=True)]
    return [
        *carry,
        *(graph.inline(lambda x: lax.rev(x, [0]), x) if reverse else x for x in stacked),
    ]


def _while(
    graph: Translator,
    *operands: Value,
    cond_jaxpr: Any,
    cond_nconsts: int,
    body_jaxpr: Any,
    body_nconsts: int,
) -> Values:
    """Each scene has a condition of its own, and keeps its carry once that is false."""
    for_test, rest = operands[:cond_nconsts], operands[cond_nconsts:]
    for_body, start = rest[:body_nconsts], rest[body_nconsts:]

    def test(graph: Translator, carry: Values) -> Value:
        return graph.call(cond_jaxpr, [*for_test, *carry])[0]

    def kept(going: Array, old: Array, new: Array) -> Array:
        return lax.select(lax.broadcast_in_dim(going, old.shape, range(going.ndim)), new, old)

    def step(graph: Translator, _: Value, carry: Values) -> tuple[Value, Values]:
        going, changed = test(graph, carry), graph.call(body_jaxpr, [*for_body, *carry])
        carry = [graph.inline(kept, going, *pair) for pair in zip(carry, changed, strict=True)]
        return graph.inline(jnp.any, test(graph, carry)), carry

    return _loop(graph, step, 2**31 - 1, graph.inline(jnp.any, test(graph, start)), start)


RULES: dict[str, Rule] = {
    **dict.fromkeys(("jit", "custom_jvp_call", "custom_vjp_call", "checkpoint", "remat2"), _call),
    "call_hi_primitive": _composite,
    "cond": _branch,
    "scan": _scan,
    "while": _while,
}
