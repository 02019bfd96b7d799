"""Rules for matrix products and convolutions."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from jax import lax

from jaxfoot.forecast.export.translation.interpreter import Rule, Translator
from jaxfoot.forecast.export.translation.values import Shape, Untranslatable, Value, is_fixed


def _sizes(x: Value, axes: Sequence[int]) -> list[Any]:
    return [x.shape[axis] for axis in axes]


def _dot(
    graph: Translator,
    x: Value,
    y: Value,
    *,
    dimension_numbers: Any,
    preferred_element_type: Any,
    **_: Any,
) -> Value:
    (x_summed, y_summed), (x_shared, y_shared) = dimension_numbers
    x_free = [axis for axis in range(x.ndim) if axis not in (*x_summed, *x_shared)]
    y_free = [axis for axis in range(y.ndim) if axis not in (*y_summed, *y_shared)]
    shared, rows, columns = _sizes(x, x_shared), _sizes(x, x_free), _sizes(y, y_free)
    depth, dtype = prod(_sizes(x, x_summed)), np.dtype(preferred_element_type or x.dtype)
    if x.ndim - 1 in x_free and y.ndim - 1 in y_summed:
        # Moving a last axis is slow, and with the operands swapped neither needs it.
        swapped = (y_summed, x_summed), (y_shared, x_shared)
        product = _dot(graph, y, x, dimension_numbers=swapped, preferred_element_type=dtype)
        axes, middle = range(product.ndim), len(shared) + len(columns)
        return graph.transpose(
            product, [*axes[: len(shared)], *axes[middle:], *axes[len(shared) : middle]]
        )
    # Runtimes fuse a layer's product with its bias only if no reshape comes between.
    leading = [*shared, prod(rows)] if shared or not rows else rows
    x = graph.reshape(graph.transpose(x, [*x_shared, *x_free, *x_summed]), [*leading, depth])
    y = graph.transpose(y, [*y_shared, *y_summed, *y_free])
    y = graph.reshape(y, [*shared, depth, prod(columns)])
    working = np.dtype(np.float32) if dtype.kind == "b" else dtype
    name = graph.op(
        "MatMul", *(z if z.dtype == working else graph.cast(z, working) for z in (x, y))
    )
    name = name if dtype == working else graph.cast(name, dtype)
    product = Value.tensor(name, dtype, (*leading, prod(columns)))
    return graph.reshape(product, [*shared, *rows, *columns])


def _convolve(
    graph: Translator,
    x: Value,
    kernel: Value,
    *,
    window_strides: Shape,
    padding: Any,
    lhs_dilation: Shape,
    rhs_dilation: Shape,
    dimension_numbers: lax.ConvDimensionNumbers,
    feature_group_count: int,
    batch_group_count: int,
    **_: Any,
) -> Value:
    if batch_group_count != 1 or not is_fixed(kernel.shape):
        raise Untranslatable("a convolution whose kernel depends on the scene")
    x_order, kernel_order, result_order = dimension_numbers
    x, kernel = graph.transpose(x, x_order), graph.transpose(kernel, kernel_order)
    widths = [(*ends, gap - 1) for ends, gap in zip(padding, lhs_dilation, strict=True)]
    x = graph.inline(lambda x: lax.pad(x, x.dtype.type(0), [(0, 0, 0)] * 2 + widths), x)
    spans = zip(x.shape[2:], kernel.shape[2:], rhs_dilation, window_strides, strict=True)
    sizes = [(size - (taps - 1) * gap - 1) // stride + 1 for size, taps, gap, stride in spans]
    name = graph.op(
        "Conv",
        x,
        kernel,
        strides=window_strides,
        dilations=rhs_dilation,
        group=feature_group_count,
    )
    result = Value.tensor(name, x.dtype, (x.shape[0], kernel.shape[0], *sizes))
    return graph.transpose(result, np.argsort(result_order).tolist())


RULES: dict[str, Rule] = {"conv_general_dilated": _convolve, "dot_general": _dot}
