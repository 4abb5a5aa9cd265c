"""The encoder in PyTorch, for training. It computes what `review.local.encoder` does."""

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from review.local.classifier import FAMILIES, PRIVATE
from review.local.encoder import HEADS, LAYERS, POSITIONS, Arrays
from review.local.training.pretrained import Vocabulary, fetch

_WIDTH, _PRETRAINED_HIDDEN, _HIDDEN = 384, 1536, 384
_DROPOUT = 0.1
_WORD_LEVELS, _WEIGHT_LEVELS = 7, 31  # 4 and 6 bits
_PRETRAINED_NAMES = {
    "answer": "attention.output.dense",
    "attended": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "fed": "output.LayerNorm",
}


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.ask, self.answer = nn.Linear(_WIDTH, 3 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.widen, self.narrow = nn.Linear(_WIDTH, _PRETRAINED_HIDDEN), nn.Linear(_PRETRAINED_HIDDEN, _WIDTH)
        self.attended, self.fed = nn.LayerNorm(_WIDTH), nn.LayerNorm(_WIDTH)
        self.drop = nn.Dropout(_DROPOUT)

    def forward(self, state: Tensor, present: Tensor) -> Tensor:
        state = self.attend(state, present)
        return self.fed(state + self.drop(self.narrow(self.activate(state))))

    def attend(self, state: Tensor, present: Tensor) -> Tensor:
        query, key, value = self.ask(state).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(query, key, value, attn_mask=present[:, None, None])
        return self.attended(state + self.drop(self.answer(mixed.transpose(1, 2).flatten(2))))

    def activate(self, state: Tensor) -> Tensor:
        return functional.gelu(self.widen(state), approximate="tanh")

    def prune(self, state: Tensor, present: Tensor) -> None:
        """Keep the hidden units that move the output most, and refit them to stand in for the rest."""
        hidden = self.activate(self.attend(state, present))[present]
        output = self.narrow(hidden)
        kept = (hidden.std(0) * self.narrow.weight.norm(dim=0)).topk(_HIDDEN).indices
        centred = hidden[:, kept] - hidden[:, kept].mean(0)
        weight = torch.linalg.solve(centred.T @ centred + 0.01 * torch.eye(_HIDDEN), centred.T @ output).T
        self.narrow.weight = nn.Parameter(weight.contiguous())
        self.narrow.bias = nn.Parameter(output.mean(0) - weight @ hidden[:, kept].mean(0))
        self.widen.weight = nn.Parameter(self.widen.weight[kept])
        self.widen.bias = nn.Parameter(self.widen.bias[kept])


class Network(nn.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.positions, self.norm = nn.Embedding(POSITIONS, _WIDTH).requires_grad_(False), nn.LayerNorm(_WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.whole, self.clause = nn.Linear(_WIDTH, len(FAMILIES)), nn.Linear(2 * _WIDTH, PRIVATE + 1)
        self.drop = nn.Dropout(_DROPOUT)

        known = {name: value.float() for name, value in load_file(fetch("model.safetensors")).items()}
        words = known["embeddings.word_embeddings.weight"][vocabulary.rows]
        # The table is rounded before training and never trained, so the layers learn to live with its 4 bits.
        self.words, self.word_steps = _quantize(words - words.mean(0), _WORD_LEVELS)
        constant = words.mean(0) + known["embeddings.token_type_embeddings.weight"][0]
        start = {"positions.weight": known["embeddings.position_embeddings.weight"][2 : POSITIONS + 2] + constant}
        for part in ("weight", "bias"):
            start[f"norm.{part}"] = known[f"embeddings.LayerNorm.{part}"]
            for n in range(LAYERS):
                asking = [known[f"encoder.layer.{n}.attention.self.{x}.{part}"] for x in ("query", "key", "value")]
                start[f"layers.{n}.ask.{part}"] = torch.cat(asking)
                for ours, theirs in _PRETRAINED_NAMES.items():
                    start[f"layers.{n}.{ours}.{part}"] = known[f"encoder.layer.{n}.{theirs}.{part}"]
        self.load_state_dict(self.state_dict() | start)

    def forward(self, tokens: Tensor, present: Tensor, pooling: Tensor) -> tuple[Tensor, Tensor]:
        state = self.embed(tokens)
        for layer in self.layers:
            state = layer(state, present)
        clauses = pooling @ state
        clauses = torch.cat([clauses, state[:, :1].expand_as(clauses)], dim=-1)
        return self.whole(self.drop(state[:, 0])), self.clause(self.drop(clauses))

    def embed(self, tokens: Tensor) -> Tensor:
        positions = self.positions(torch.arange(tokens.shape[1]).clamp(max=POSITIONS - 1))
        return self.drop(self.norm(self.words[tokens] * self.word_steps[tokens] + positions))

    def prune(self, tokens: Tensor, present: Tensor) -> None:
        self.eval()
        with torch.no_grad():
            state = self.embed(tokens)
            for layer in self.layers:
                layer.prune(state, present)
                state = layer(state, present)

    def pack(self) -> Arrays:
        tensors = {"words": self.words, "words.step": self.word_steps}
        for name, value in self.state_dict().items():
            if value.ndim == 2:
                levels = _WEIGHT_LEVELS if name.startswith("layers") else 127
                value, tensors[f"{name}.step"] = _quantize(value, levels)
            tensors[name] = value
        return {name: value.numpy() for name, value in tensors.items()}


def _quantize(rows: Tensor, levels: int) -> tuple[Tensor, Tensor]:
    steps = rows.abs().amax(dim=1, keepdim=True) / levels
    return (rows / steps).round().to(torch.int8), steps
