"""BERT on texts laid end to end, so that no text's result depends on those beside it.

Padding would change the last digits, and so would the shape of a matrix product.
"""

from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention

_CPU_ROWS, _GPU_ROWS = 128, 2048  # in every product


def token_states(model: Any, texts: list[list[int]]) -> list[np.ndarray]:
    """The last layer's vectors for each text's token ids. Sort the texts by length, for speed."""
    size = _CPU_ROWS if model.device.type == "cpu" else _GPU_ROWS
    lengths = list(map(len, texts))
    rows = [(token, place) for text in texts for place, token in enumerate(text)]
    rows += [(0, 0)] * (-len(rows) % size)
    ids, places = torch.tensor(rows, device=model.device).T[:, None]
    states = model.embeddings(ids, torch.zeros_like(ids), places)[0]
    for layer in model.encoder.layer:
        own, blocks = layer.attention.self, states.split(size)
        parts = [torch.cat(list(map(part, blocks))) for part in (own.query, own.key, own.value)]
        attended = _attend(parts, lengths, own.num_attention_heads).split(size)
        mixed = list(map(layer.attention.output, attended, blocks))
        states = torch.cat([layer.output(layer.intermediate(block), block) for block in mixed])
    return np.split(states.float().cpu().numpy(), np.cumsum(lengths))[:-1]


def _attend(parts: list[torch.Tensor], lengths: list[int], heads: int) -> torch.Tensor:
    """Each text attends to itself alone. Those of one length go together."""
    attended, start = torch.zeros_like(parts[0]), 0
    for length, run in groupby(lengths):
        count = len(list(run))
        rows = slice(start, start + count * length)
        by_head = (part[rows].view(count, length, heads, -1).transpose(1, 2) for part in parts)
        found = scaled_dot_product_attention(*by_head)
        attended[rows], start = found.transpose(1, 2).reshape(count * length, -1), rows.stop
    return attended
