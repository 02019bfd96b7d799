"""`paper` in PyTorch, from its stock Transformer layers: the opponent, and a check on our model."""

import torch
from torch import Tensor, nn

from bench.opponents.problem import Problem


class TorchPaper(nn.Module):
    """The default `Paper`, social and with velocity inputs, for a batch of scenes.

    With `masked=False` it takes every history as complete, which lets PyTorch use its fastest
    attention. The benchmarks grant it that; our side always masks.
    """

    def __init__(self, problem: Problem, masked: bool = True) -> None:
        super().__init__()
        network = problem.sizes
        self.history, self.horizon, self.scale = network.history, network.horizon, network.scale
        self.masked, width = masked, network.width
        shape = width, network.heads, network.hidden, network.dropout
        self.embed_in, self.embed_out = nn.Linear(5, width), nn.Linear(width, width)
        self.encoder_temporal_0 = nn.TransformerEncoderLayer(*shape, batch_first=True)
        self.encoder_temporal_1 = nn.TransformerEncoderLayer(*shape, batch_first=True)
        self.encoder_social = nn.TransformerEncoderLayer(*shape, batch_first=True)
        self.decoder_temporal_0 = nn.TransformerDecoderLayer(*shape, batch_first=True)
        self.decoder_temporal_1 = nn.TransformerDecoderLayer(*shape, batch_first=True)
        self.decoder_social = nn.TransformerEncoderLayer(*shape, batch_first=True)
        self.head_in, self.head_out = nn.Linear(width, width), nn.Linear(width, 2)
        self.register_buffer("encoding", torch.empty(self.history, width))
        self.load_state_dict({name: torch.tensor(x) for name, x in problem.weights.items()})

    def forward(self, positions: Tensor, known: Tensor, role: Tensor) -> Tensor:
        positions = torch.where(known[..., None], positions, 0)
        past, given = known[:, :, : self.history], known[:, :, self.history :]
        steps = positions.diff(dim=2) * (known[:, :, 1:] & known[:, :, :-1])[..., None]
        measures = [
            positions / self.scale,
            role[:, :, None, None].expand(*known.shape, 1).float(),
            torch.asinh(2 * nn.functional.pad(steps, (0, 0, 1, 0))),
        ]
        embedded = self.embed_out(self.embed_in(torch.cat(measures, -1)).relu()).flatten(0, 1)
        present = past.any(2)
        # An absent agent's row would be masked whole, which gives NaN.
        gaps = (~past & present[..., None]).flatten(0, 1) if self.masked else None
        encoding = self.encoding.to(embedded.dtype)

        context = embedded[:, : self.history] + encoding
        context = self.encoder_temporal_0(context, src_key_padding_mask=gaps)
        context = self.encoder_temporal_1(context, src_key_padding_mask=gaps)
        context = self.across_agents(self.encoder_social, context, present)

        given = given.flatten(0, 1)[..., None]
        x = torch.where(given, embedded[:, self.history :], context[:, -self.horizon :])
        x = x + encoding[: self.horizon]
        x = self.decoder_temporal_0(x, context, memory_key_padding_mask=gaps)
        x = self.decoder_temporal_1(x, context, memory_key_padding_mask=gaps)
        x = self.across_agents(self.decoder_social, x, present)

        offsets = self.head_out(self.head_in(x).relu()).float().unflatten(0, present.shape)
        frame = (past * torch.arange(self.history, device=past.device)).amax(2)
        last = positions.gather(2, frame[..., None, None].expand(-1, -1, 1, 2))
        return last + offsets * (self.scale / 10)

    def across_agents(self, layer: nn.Module, x: Tensor, present: Tensor) -> Tensor:
        scenes, frames = len(present), x.shape[1]
        absent = ~present.repeat_interleave(frames, 0) if self.masked else None
        x = x.unflatten(0, (scenes, -1)).transpose(1, 2).flatten(0, 1)
        x = layer(x, src_key_padding_mask=absent)
        return x.unflatten(0, (scenes, frames)).transpose(1, 2).flatten(0, 1)
