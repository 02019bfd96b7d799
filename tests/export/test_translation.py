"""Each family of JAX's operations gives the same in ONNX, for a batch of any size."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import onnx
import pytest
from jax import lax

from jaxfoot.forecast.export.onnx_file import translated

KEY = jax.random.key(1)
WEIGHTS = np.random.default_rng(1).normal(size=(3, 2, 4)).astype(np.float32)


def arithmetic(x, n):
    small = jnp.tanh(x) * 0.9
    unary = jnp.sin, jnp.cos, jnp.tan, jnp.arcsin, jnp.arccos, jnp.arctanh, jnp.sinh, jnp.cosh
    unary += jnp.expm1, jnp.log1p, jnp.exp2, jnp.cbrt, jnp.sign, jnp.arcsinh, lax.erfc
    halves = n / 2
    return (
        [f(small) for f in unary],
        [f(x) for f in (nn.gelu, nn.elu, nn.softplus, nn.silu, nn.log_softmax, nn.relu)],
        [f(halves) for f in (jnp.floor, jnp.ceil, jnp.round, lax.round)],
        [nn.gelu(x, approximate=False), x**3, (abs(x) + 1) ** -2, abs(x) ** x, x % 0.7],
        [jnp.arctan2(x, x[::-1]), jnp.arctan2(halves, halves[::-1]), lax.clamp(-0.5, x, 0.5)],
        [jnp.isfinite(1 / halves), jnp.nan_to_num(halves / halves), lax.rsqrt(x * x + 1)],
        [x / 3 * lax.rsqrt(x * x + 2)],
    )


def integers_and_logic(x, n):
    up, odd = x > 0, n % 2 == 1
    return (
        [n // 3, n % 3, lax.div(n, 2), lax.rem(n, -3), jnp.where(n != 0, 7 // n, 0), n & 5, ~n],
        [up ^ odd, up < odd, jnp.where(x > 1, up, odd), up.any(0), odd.all(1), x.astype(int)],
        [lax.select_n(n % 3, x, -x, 2 * x), jnp.maximum(up, odd), jnp.minimum(up, odd)],
    )


def shapes(x, n):
    return (
        [jnp.pad(x, ((1, 2), (0, 3))), jnp.pad(x, 2, "reflect"), jnp.pad(x > 0, 1, "edge")],
        [lax.pad(x, 1.0, [(-1, 2, 1), (2, -1, 2)]), x[::-2, 1::2], jnp.tile(n, (2, 3))],
        [jnp.roll(x, 2, 1), x.T.ravel(), jnp.stack([x, -x], 1), jnp.append(x[:0], x, 0)],
        [*jnp.split(x, [1, 1, 4], 1)[::2], *jnp.unstack(x), jnp.tril(x), x.repeat(2, 0)],
    )


def reductions(x, n):
    running = lax.cumsum, lax.cumprod, lax.cummax, lax.cummin, lax.cumlogsumexp
    image = x[..., None]
    return (
        [x.sum(), x.prod(0), x.min(1), x.var(0), n.argmax(1), n.argmin(0), (x > 0).argmax()],
        [f(x, axis=1, reverse=reverse) for f in running for reverse in (False, True)],
        [nn.max_pool(image, (2, 3), (2, 1), "SAME"), nn.avg_pool(image, (2, 2))],
        [nn.softmax(x, axis) for axis in (0, 1, (0, 1))] + [nn.softmax(x, where=n > -3)],
        [(e := jnp.exp(x - n)) / e.sum(1, keepdims=True)],
    )


def sorting(x, n):
    ties = n % 3
    return (
        [jnp.sort(x, 0), jnp.argsort(ties.ravel()), jnp.argsort(ties, descending=True)],
        [jnp.lexsort((x[0], ties[0], x[1] > 0)), lax.top_k(ties * 1.0, 3), jnp.median(x, 1)],
        [jnp.argsort(jnp.where(n > 0, jnp.inf, x)), jnp.searchsorted(jnp.arange(-2.0, 2), x)],
    )


def products(x, n):
    signal, numbers = x.reshape(1, 5, 6)[..., :4], ("NWC", "WIO", "NWC")
    return (
        [x @ x.T, x[0] @ x[1], jnp.outer(x[0], x[1]), jnp.einsum("ab,cb->bca", x, x), n @ n.T],
        [jnp.einsum("ab,ca->cb", x, x[:, :5]), WEIGHTS @ x[:4], (x > 1) @ (x > 0).T],
        lax.conv_general_dilated(signal, WEIGHTS, (2,), [(2, 1)], None, (2,), numbers, 2),
        lax.conv_transpose(signal[..., :2], WEIGHTS, (2,), "SAME"),
        lax.conv(x[None, None], WEIGHTS[:, None], (1, 1), "SAME"),
        jnp.convolve(x[0], WEIGHTS[0, 0]),
    )


def indexing(x, n):
    """The indices repeat, and some lie out of bounds."""
    at = x.at[n[0]]
    return (
        [x[n], x[:, n[0]], x[n[0], n[1]], jnp.take_along_axis(x, n, 1), jnp.asarray(WEIGHTS)[n]],
        [at.get(mode="fill", fill_value=9), x[n[0], 1:4], (x > 0)[n[0, 0]]],
        [at.add(1.0), at.max(x[1, None]), at.min(0.0), at.multiply(2.0), at.add(1.0, mode="clip")],
        [x.at[1:3, 2].set(7.0), (x > 0).at[n[0, 0]].set(True), jnp.bincount(n[0], length=4)],
        lax.dynamic_slice(x, (n[0, 0], n[0, 1]), (2, 3)),
        lax.dynamic_update_slice(x, -x[:2, :3], (n[0, 0], n[0, 1])),
    )


def control(x, n):
    def noisy(carry, row):
        key, draw = jax.random.split(carry[0])
        return (key, carry[1] + row * jax.random.normal(draw, row.shape)), carry[1]

    def smooth(total, row):
        return total / 2 + row, total.sum()

    def nested(i, y):
        return lax.scan(smooth, y * i, x)[0] + lax.cond(i > 1, jnp.sin, jnp.cos, x[i])

    return (
        [lax.scan(smooth, jnp.zeros(6), x, reverse=reverse) for reverse in (False, True)],
        lax.scan(noisy, (KEY, x[0]), x, reverse=True)[1],
        lax.fori_loop(0, 3, nested, x[0]),
        lax.while_loop(lambda y: y.sum() < 200, lambda y: y * 2 + 1, abs(x) * abs(n[0, 0])),
        [lax.cond(x[0, 0] > 0, jnp.sin, jnp.cos, x), jax.checkpoint(jnp.sin)(x)],
        jax.grad(lambda x: jnp.tanh(x[n[0]] @ x.T).sum())(x),
    )


FAMILIES = arithmetic, integers_and_logic, shapes, reductions, sorting, products, indexing, control


@pytest.fixture(scope="module", params=FAMILIES, ids=lambda family: family.__name__)
def case(request):
    """The ONNX model of a family, its inputs, and what JAX gives for them."""
    random = np.random.default_rng(0)
    x = random.normal(size=(3, 5, 6)).astype(np.float32)
    inputs = {"x": x, "n": random.integers(-7, 8, x.shape, np.int32)}
    function = jax.vmap(lambda x, n: jax.tree.leaves(request.param(x, n)))
    expected = jax.jit(function)(*inputs.values())
    shape = jax.export.symbolic_shape("batch, 5, 6")
    like = {name: jax.ShapeDtypeStruct(shape, x.dtype) for name, x in inputs.items()}
    model = translated(function, like, [f"result{number}" for number in range(len(expected))])
    onnx.checker.check_model(model, full_check=True)
    return model.SerializeToString(), inputs, expected


@pytest.mark.parametrize(
    "runtime", ["in_onnx_runtime", pytest.param("in_openvino", marks=pytest.mark.slow)]
)
def test_operations_give_what_jax_gives(case, runtime, request):
    model, inputs, expected = case
    run = request.getfixturevalue(runtime)(model)
    for batch in (slice(None), slice(1)):
        results = run({name: x[batch] for name, x in inputs.items()})
        for number, (found, wanted) in enumerate(zip(results, expected, strict=True)):
            assert (found.dtype, found.shape) == (wanted.dtype, wanted[batch].shape), number
            np.testing.assert_allclose(found, wanted[batch], 1e-4, 1e-5, err_msg=str(number))
