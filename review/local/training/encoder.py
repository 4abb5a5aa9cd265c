"""Fine-tune the encoder on the labelled passages."""

import random
import sys

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from review.local.classifier import GLOBAL, KIND, LASTING, PRIVATE, ROLE
from review.local.encoder import UNKNOWN, Arrays
from review.local.training.examples import Lesson, mix_lessons
from review.local.training.network import Network
from review.local.training.pretrained import choose_vocabulary

_EPOCHS, _BATCH = 6, 16
_LAYER_RATE, _HEAD_RATE = 2.5e-4, 1e-3
_HIDDEN_SHARE = 0.04  # of tokens, so that no single word carries a verdict

Item = tuple[Lesson, list[int], list[slice]]


def fit_encoder(lessons: list[Lesson]) -> Arrays:
    torch.manual_seed(0)
    chance = random.Random(0)
    vocabulary = choose_vocabulary([clause.words for lesson in lessons for clause in lesson.passage])
    tokenize, network = vocabulary.make_tokenizer(), Network(vocabulary)
    items = [(lesson, *tokenize(lesson.passage)) for lesson in lessons]
    network.prune(*_pad(chance.sample([item for item in items if len(item[1]) < 48], 600))[:2])
    batches = []
    for _ in range(_EPOCHS):
        batches += _deal(items + [(each, *tokenize(each.passage)) for each in mix_lessons(lessons, chance)], chance)

    heads = [*network.whole.parameters(), *network.clause.parameters()]
    groups = [{"params": network.layers.parameters()}, {"params": heads}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, [_LAYER_RATE, _HEAD_RATE], len(batches), pct_start=0.1)
    network.train()
    for step, batch in enumerate(batches):
        tokens, present, pooling = _pad(batch)
        tokens = tokens.masked_fill((torch.rand(tokens.shape) < _HIDDEN_SHARE) & (tokens > UNKNOWN), UNKNOWN)
        with torch.autocast("cpu", dtype=torch.bfloat16):
            whole, clauses = network(tokens, present, pooling)
        loss = _measure_loss([item[0] for item in batch], whole.float(), clauses.float()[pooling.sum(-1) > 0])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        print(f"\rtraining the encoder: {step + 1} of {len(batches)}", end="", file=sys.stderr)
    print(file=sys.stderr)
    return {**network.pack(), **vocabulary.pack()}


def _deal(items: list[Item], chance: random.Random) -> list[list[Item]]:
    """Batches of like length, which wastes least on padding."""
    ordered = sorted(items, key=lambda item: len(item[1]) + 6 * chance.random())
    batches = [ordered[at : at + _BATCH] for at in range(0, len(ordered), _BATCH)]
    return chance.sample(batches, len(batches))


def _pad(batch: list[Item]) -> tuple[Tensor, Tensor, Tensor]:
    """The tokens, which of them are not padding, and the matrix that averages them by clause."""
    tokens = pad_sequence([torch.tensor(item[1]) for item in batch], batch_first=True, padding_value=-1)
    pooling = torch.zeros(len(batch), max(len(item[2]) for item in batch), tokens.shape[1])
    for row, (_, _, places) in enumerate(batch):
        for clause, place in enumerate(places):
            pooling[row, clause, place] = 1 / (place.stop - place.start)
    return tokens.clamp(min=0), tokens >= 0, pooling


def _measure_loss(lessons: list[Lesson], whole: Tensor, clauses: Tensor) -> Tensor:
    roles = torch.tensor([role for lesson in lessons for role in lesson.roles])
    loss = _measure_role_loss(whole, torch.tensor([lesson.family for lesson in lessons])) / len(lessons)
    loss = loss + _measure_role_loss(clauses[:, ROLE], roles) / (2 * len(lessons))
    if targets := [target for lesson in lessons for target in lesson.targets if target]:
        kept = clauses[roles < len(LASTING)]
        flags = torch.tensor([[target.is_global, target.private] for target in targets]).float()
        loss = loss + 0.3 * functional.cross_entropy(kept[:, KIND], torch.tensor([target.kind for target in targets]))
        loss = loss + functional.binary_cross_entropy_with_logits(kept[:, [GLOBAL, PRIVATE]], flags)
    return loss


def _measure_role_loss(logits: Tensor, roles: Tensor) -> Tensor:
    """Naming the wrong family costs something; taking passing words for lasting ones, or the reverse, costs more."""
    odds = logits[:, : len(LASTING)].logsumexp(1) - logits[:, len(LASTING) :].logsumexp(1)
    verdict = functional.binary_cross_entropy_with_logits(odds, (roles < len(LASTING)).float(), reduction="sum")
    return 0.5 * (verdict + functional.cross_entropy(logits, roles, reduction="sum", label_smoothing=0.05))
