"""Rules for reading and writing at places that are computed.

Each sees its operand as a table with a row for every combination of the indexed axes, since taking
and putting rows is what all runtimes do well.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxfoot.forecast.export.translation.interpreter import Rule, Translator
from jaxfoot.forecast.export.translation.values import Shape, Value

_DROP = lax.GatherScatterMode.FILL_OR_DROP


@dataclass(frozen=True)
class _Windows:
    """Which windows of an operand are meant, in the terms that XLA's gather and scatter share."""

    shape: Shape
    sizes: Shape
    window_axes: Sequence[int]
    """Of the array that is read or written. Its other axes are those of the indices."""
    collapsed: Sequence[int]
    indexed: Sequence[int]
    batched: Sequence[int]
    batched_in_indices: Sequence[int]

    @property
    def row_axes(self) -> list[int]:
        partial = {axis for axis, size in enumerate(self.sizes) if size != self.shape[axis]}
        return sorted({*self.indexed, *self.batched, *partial})

    @property
    def order(self) -> list[int]:
        """The operand's axes, with those that choose a row first."""
        return self.row_axes + [a for a in range(len(self.shape)) if a not in self.row_axes]

    @property
    def kept(self) -> list[int]:
        """The operand's axes that a window has."""
        return [axis for axis in self.order if axis not in (*self.collapsed, *self.batched)]

    def table(self, x: Array) -> Array:
        rows = prod(self.shape[axis] for axis in self.row_axes)
        return x.transpose(self.order).reshape(rows, prod(self.shape) // rows)

    def layout(self, rank: int) -> list[int]:
        """The axes of the array that is read or written, in the order of its rows' elements."""
        place = dict(zip(sorted(self.kept), self.window_axes, strict=True))
        of_indices = [axis for axis in range(rank) if axis not in self.window_axes]
        return of_indices + [place[axis] for axis in self.kept]

    def rows(self, indices: Array) -> tuple[Array, Array]:
        """Each window's rows, once it is moved within bounds, and whether it lay there anyway."""
        lead, spans = indices.shape[:-1], [self.sizes[axis] for axis in self.row_axes]
        shape, spread = (*lead, *spans), range(len(lead))
        rows, inside = jnp.zeros(shape, jnp.int32), jnp.ones(lead, bool)
        for number, axis in enumerate(self.row_axes):
            start = jnp.zeros(lead, jnp.int32)
            if axis in self.batched:
                along = self.batched_in_indices[self.batched.index(axis)]
                start = lax.broadcasted_iota(jnp.int32, lead, along)
            elif axis in self.indexed:
                asked = lax.index_in_dim(indices, self.indexed.index(axis), -1, False)
                start = jnp.clip(asked.astype(jnp.int32), 0, self.shape[axis] - self.sizes[axis])
                inside &= start == asked
            rows = rows * self.shape[axis] + lax.broadcast_in_dim(start, shape, spread)
            if self.sizes[axis] != 1:
                rows += lax.broadcasted_iota(jnp.int32, shape, len(lead) + number)
        return rows.ravel(), lax.broadcast_in_dim(inside, shape, spread).ravel()


def _gather(
    graph: Translator,
    x: Value,
    indices: Value,
    *,
    dimension_numbers: lax.GatherDimensionNumbers,
    slice_sizes: Shape,
    mode: lax.GatherScatterMode,
    fill_value: Any,
    **_: Any,
) -> Value:
    windows = _Windows(x.shape, slice_sizes, *dimension_numbers)
    table, (rows, inside) = graph.inline(windows.table, x), graph.inline(windows.rows, indices)
    taken = Value.tensor(graph.op("Gather", table, rows), x.dtype, (*rows.shape, table.shape[1]))

    def arranged(taken: Array, inside: Array) -> Array:
        if mode == _DROP:
            taken = jnp.where(inside[:, None], taken, np.array(fill_value, x.dtype))
        taken = taken.reshape((*indices.shape[:-1], *(slice_sizes[a] for a in windows.kept)))
        return taken.transpose(np.argsort(windows.layout(taken.ndim)).tolist())

    return graph.inline(arranged, taken, inside)


def _scatter(reduction: str) -> Rule:
    def rule(
        graph: Translator,
        x: Value,
        indices: Value,
        updates: Value,
        *,
        dimension_numbers: lax.ScatterDimensionNumbers,
        mode: lax.GatherScatterMode,
        **_: Any,
    ) -> Value:
        if 0 in updates.shape:
            return x
        window_axes, collapsed, _indexed, batched = dimension_numbers[:4]
        spans = (updates.shape[axis] for axis in window_axes)
        sizes = tuple(1 if a in (*collapsed, *batched) else next(spans) for a in range(x.ndim))
        windows = _Windows(x.shape, sizes, *dimension_numbers)

        def as_rows(x: Array, indices: Array, updates: Array) -> tuple[Array, Array, Array]:
            table, (rows, inside) = windows.table(x), windows.rows(indices)
            if mode != lax.GatherScatterMode.CLIP:  # A spare first row takes what is dropped.
                table, rows = (
                    lax.concatenate([lax.slice_in_dim(table, 0, 1), table], 0),
                    (rows + 1) * inside,
                )
            updates = updates.transpose(windows.layout(updates.ndim))
            updates = updates.reshape(rows.shape[0], table.shape[1])
            return table, jnp.broadcast_to(rows[:, None], updates.shape), updates

        def restored(table: Array) -> Array:
            if mode != lax.GatherScatterMode.CLIP:
                table = lax.slice_in_dim(table, 1, table.shape[0])
            moved = table.reshape([x.shape[axis] for axis in windows.order])
            return moved.transpose(np.argsort(windows.order).tolist())

        table, *changes = graph.inline(as_rows, x, indices, updates)
        name = graph.op("ScatterElements", table, *changes, reduction=reduction)
        return graph.inline(restored, Value.tensor(name, x.dtype, table.shape))

    return rule


def _one_window(x: Array, sizes: Shape, starts: tuple[Array, ...]) -> tuple[Array, tuple]:
    """The indices and the axes' roles for a single window that starts at `starts`."""
    indexed = tuple(axis for axis in range(x.ndim) if sizes[axis] != x.shape[axis])
    return jnp.array([starts[a] for a in indexed], jnp.int32), (tuple(range(x.ndim)), (), indexed)


def _dynamic_slice(graph: Translator, x: Value, *starts: Value, slice_sizes: Shape) -> Value:
    def window(x: Array, *starts: Array) -> Array:
        indices, axes = _one_window(x, slice_sizes, starts)
        return lax.gather(x, indices, lax.GatherDimensionNumbers(*axes), slice_sizes, mode="clip")

    return x if x.shape == slice_sizes else graph.inline(window, x, *starts)


def _dynamic_update(graph: Translator, x: Value, update: Value, *starts: Value) -> Value:
    def updated(x: Array, update: Array, *starts: Array) -> Array:
        indices, axes = _one_window(x, update.shape, starts)
        return lax.scatter(x, indices, update, lax.ScatterDimensionNumbers(*axes), mode="clip")

    return update if x.shape == update.shape else graph.inline(updated, x, update, *starts)


RULES: dict[str, Rule] = {
    "dynamic_slice": _dynamic_slice,
    "dynamic_update_slice": _dynamic_update,
    "gather": _gather,
    "scatter": _scatter("none"),
    **{
        f"scatter{joint}{reduction}": _scatter(reduction)
        for reduction in ("add", "mul", "min", "max")
        for joint in "-_"
    },
}
