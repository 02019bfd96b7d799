"""Building an ONNX graph, with nothing in it twice and nothing that no output needs."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import count
from typing import Any, Self

import numpy as np
import onnx
from onnx import helper, numpy_helper

from jaxfoot.forecast.export.translation.values import Shape, Untranslatable, Value, is_fixed

OPSET = 18
_ARITHMETIC = {ast.Add: "Add", ast.Sub: "Sub", ast.Mult: "Mul"}


class Graph:
    """An operand is a `Value`, a tensor's name, an array, or a list of 64-bit integers."""

    def __init__(self, batched_input: str) -> None:
        self._batched_input = batched_input
        self._numbers = count()
        self._constants: dict[tuple, onnx.TensorProto] = {}
        self._nodes: dict[tuple, onnx.NodeProto] = {}
        self._is_body = False

    def body(self) -> Self:
        """A graph for the inside of a loop, which may read this one's tensors."""
        inner = copy(self)
        inner._nodes, inner._is_body = {}, True
        return inner

    def placeholder(self, dtype: Any, shape: Shape) -> Value:
        return Value.tensor(self._new_name("input"), dtype, shape)

    def op(self, kind: str, *operands: Any, **attributes: Any) -> str:
        return self.ops(kind, 1, *operands, **attributes)[0]

    def ops(self, kind: str, results: int, *operands: Any, **attributes: Any) -> list[str]:
        """Add a node with so many results, and give their names."""
        inputs = [self.name(operand) for operand in operands]
        key = kind, *inputs, repr(attributes) if kind != "Loop" else next(self._numbers)
        if key not in self._nodes:
            outputs = [self._new_name(kind) for _ in range(results)]
            self._nodes[key] = helper.make_node(kind, inputs, outputs, outputs[0], **attributes)
        return list(self._nodes[key].output)

    def name(self, operand: Any) -> str:
        """The tensor that holds an operand in full."""
        if isinstance(operand, str):
            return operand
        if isinstance(operand, Value):
            element_type(operand.dtype)
            if operand.stored == operand.shape:
                return self.name(operand.data)
            sizes = zip(operand.shape, operand.stored, strict=True)
            repeats = [1 if size == stored else size for size, stored in sizes]
            return self.op("Expand", operand.data, self.sizes(repeats))
        array = np.asarray(operand, np.int64 if isinstance(operand, list | tuple) else None)
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, self._new_name("constant"))
        return self._constants[key].name

    def sizes(self, shape: Sequence[Any]) -> str:
        """A shape as a tensor."""
        if is_fixed(tuple(shape)):
            return self.name(list(shape))
        parts = [self._size(ast.parse(str(size), mode="eval").body) for size in shape]
        return self.op("Concat", *parts, axis=0)

    def cast(self, operand: Any, dtype: Any) -> str:
        return self.op("Cast", operand, to=element_type(dtype))

    def reshape(self, x: Value, shape: Sequence[Any]) -> Value:
        if (shape := tuple(shape)) == x.shape:
            return x
        if x.is_constant and is_fixed(x.shape):
            return Value.constant(x.array.reshape(shape))
        if not shape:  # Some releases of OpenVINO misread an empty shape inside a loop.
            return Value.tensor(self.op("Squeeze", x, [*range(x.ndim)]), x.dtype, shape)
        sizes = [size if is_fixed((size,)) else -1 for size in shape]
        target = sizes if sizes.count(-1) <= 1 else self.sizes(shape)
        return Value.tensor(self.op("Reshape", x, target), x.dtype, shape)

    def transpose(self, x: Value, order: Sequence[int]) -> Value:
        if (order := [int(axis) for axis in order]) == sorted(order):
            return x
        shape, stored = (tuple(sizes[axis] for axis in order) for sizes in (x.shape, x.stored))
        if x.is_constant:
            return Value(x.data.transpose(order), x.dtype, shape, stored)
        return Value(self.op("Transpose", x.compact, perm=order), x.dtype, shape, stored)

    def finished(self, inputs: Sequence[Value], outputs: Mapping[str, Value]) -> onnx.GraphProto:
        last = [helper.make_node("Identity", [self.name(x)], [name]) for name, x in outputs.items()]
        needed, nodes = set(outputs), []
        for node in reversed([*self._nodes.values(), *last]):
            if needed.intersection(node.output):
                needed.update(_reads(node))
                nodes.append(node)
        constants = [x for x in self._constants.values() if x.name in needed and not self._is_body]
        return helper.make_graph(
            nodes[::-1],
            self._new_name("graph"),
            [_described(x.data, x) for x in inputs],
            [_described(name, x) for name, x in outputs.items()],
            constants,
        )

    def _new_name(self, kind: str) -> str:
        return f"{kind}_{next(self._numbers)}"

    def _size(self, size: ast.expr) -> str:
        if isinstance(size, ast.Constant):
            return self.name([size.value])
        if isinstance(size, ast.Name):
            return self.op("Slice", self.op("Shape", self._batched_input), [0], [1])
        if isinstance(size, ast.BinOp) and type(size.op) in _ARITHMETIC:
            return self.op(_ARITHMETIC[type(size.op)], *map(self._size, (size.left, size.right)))
        raise Untranslatable(f"an axis of size {ast.unparse(size)}")


def element_type(dtype: Any) -> int:
    if not isinstance(dtype, np.dtype | type) or np.dtype(dtype).kind not in "biuf":
        raise Untranslatable(f"values of type {dtype} that depend on the scene")
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _described(name: str, x: Value) -> onnx.ValueInfoProto:
    shape = [int(size) if is_fixed((size,)) else str(size) for size in x.shape]
    return helper.make_tensor_value_info(name, element_type(x.dtype), shape)


def _reads(node: onnx.NodeProto) -> Iterator[str]:
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _reads(inner)
