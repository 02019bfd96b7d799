"""The PyTorch network as an ONNX file with static shapes."""

import logging
import warnings
from collections.abc import Callable

import torch
from torch import Tensor, nn

from bench.opponents.problem import INPUTS, Problem
from bench.opponents.torch_paper import TorchPaper


class TransposedAttention(nn.Module):
    """An unmasked `nn.MultiheadAttention`, laid out for heads that are narrower than a vector.

    Tokens lie along the last axis, so its products and its softmax fill the vector lanes. It also
    spares the copies that the stock layer exports to put the batch second.
    """

    batch_first = True

    def __init__(self, stock: nn.MultiheadAttention) -> None:
        super().__init__()
        self.heads, self.out_proj = stock.num_heads, stock.out_proj
        self.in_proj_bias = stock.in_proj_bias  # The stock layers look for it.
        scales = stock.head_dim**-0.5, 1, 1
        self.weights, self.biases = (
            nn.ParameterList(
                x * scale for x, scale in zip(whole.data.chunk(3), scales, strict=True)
            )
            for whole in (stock.in_proj_weight, stock.in_proj_bias)
        )

    def forward(self, *inputs: Tensor, **unused: object) -> tuple[Tensor, None]:
        query, key, value = (
            nn.functional.linear(*parts).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for parts in zip(inputs, self.weights, self.biases, strict=True)
        )
        mixed = (value.mT @ (key @ query.mT).softmax(-2)).mT
        return self.out_proj(mixed.transpose(1, 2).flatten(2)), None


def exporting(problem: Problem, chunk: int, stock: bool, path: str) -> Callable[[], None]:
    """A call that writes the network for `chunk` scenes. `stock` keeps PyTorch's own attention."""
    model = TorchPaper(problem, masked=False)
    for layer in () if stock else model.children():
        for name, part in list(layer.named_children()):
            if isinstance(part, nn.MultiheadAttention):
                setattr(layer, name, TransposedAttention(part))
    example = tuple(torch.tensor(part[:chunk]) for part in problem.scenes)

    @torch.no_grad()
    def export() -> None:
        torch.backends.mha.set_fastpath_enabled(False)  # ONNX has no such fused layer.
        logging.disable(logging.WARNING)
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                model.eval(), example, path, input_names=INPUTS, external_data=False, verbose=False
            )

    return export
