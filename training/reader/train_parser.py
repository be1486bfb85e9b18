"""Trains the parser's encoder, with its tagger and its composer."""

import random
from contextlib import suppress

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from repv.rules.composer import STATE_SIZE, marked_text, pooled, told
from repv.rules.encoder import NEVER, Text
from repv.rules.literals import Mark
from repv.rules.phrases import ALONE, FIRST, INSIDE, LAST, OUTSIDE
from repv.rules.tree import Draft
from training.reader.corpus import Marked
from training.reader.fitting import fit
from training.reader.networks import Composer, Marker, Parser, packed
from training.reader.routes import write_routes
from training.reader.shapes import Shaped, Unfit, actions, shape
from training.reader.variations import Varier, recut

RULES = 48


def _tagging_loss(scores: Tensor, texts: list[Text], rules: list[Shaped]) -> Tensor:
    """Minus the log chance of the right cut, among all cuts."""
    words = pad_sequence([s[text.starts[:-1]] for s, text in zip(scores, texts, strict=True)], True)
    tags = torch.full(words.shape[:2], OUTSIDE)
    for row, rule in zip(tags, rules, strict=True):
        for start, end, mark in rule.slots:
            if mark is not Mark.NUMBER:
                inner = [FIRST, *[INSIDE] * (end - start - 2), LAST]
                row[start:end] = torch.tensor(inner if end > start + 1 else [ALONE])
    closed, opened = torch.zeros(len(rules)), torch.full((len(rules),), NEVER)
    totals = []
    for word in words.unbind(1):
        tag = word.unbind(1)
        closed, opened = (
            (closed + tag[OUTSIDE].logaddexp(tag[ALONE])).logaddexp(opened + tag[LAST]),
            (closed + tag[FIRST]).logaddexp(opened + tag[INSIDE]),
        )
        totals.append(closed)
    total = torch.stack([totals[len(rule.words) - 1][at] for at, rule in enumerate(rules)])
    return (total - words.gather(2, tags[..., None]).sum((1, 2))).mean()


def _composing_loss(
    composer: Composer, memory: Tensor, mask: Tensor, poolings: list, rules: list[Shaped]
) -> Tensor:
    slots = max(map(len, poolings))
    pooling = np.zeros((len(rules), slots, memory.shape[1]), np.float32)
    inputs, targets = [], []
    for padded, weights, rule in zip(pooling, poolings, rules, strict=True):
        padded[: weights.shape[0], : weights.shape[1]] = weights
        drafts, wanted = [Draft()], actions(rule.tree)
        for action in wanted[:-1]:
            drafts.append(drafts[-1].then(action))
        inputs.append(map(torch.from_numpy, told(drafts, rule.slots, slots)))
        targets.append(torch.tensor(wanted))
    steps, flags = (pad_sequence(each, True) for each in zip(*inputs, strict=True))
    about, hidden = pooled(memory, torch.from_numpy(pooling)), torch.zeros(1, 1, 2 * STATE_SIZE)
    scores, _ = composer(memory, *about, steps, flags, hidden, mask)
    wanted = pad_sequence(targets, True, -100).flatten()
    return nn.functional.nll_loss(scores.flatten(0, 1), wanted, reduction="sum")


def new_parser() -> nn.ModuleDict:
    return nn.ModuleDict({"parser": Parser(), "marker": Marker(), "composer": Composer()})


def train_parser(networks: nn.ModuleDict, corpus: list[Marked], steps: int, seed: int = 0) -> None:
    rules = []
    for rule in corpus:
        if rule.formulas is not None and rule.spans + rule.formulas:
            with suppress(Unfit):
                rules.append(shape(rule))
    varier = Varier(rules, map(shape, write_routes(seed)), random.Random(seed))

    def losses() -> dict[str, Tensor]:
        tagged = [varier.draw() for _ in range(RULES)]
        drawn = [recut(rule, varier.rng) for rule in tagged]
        texts, poolings = zip(*(marked_text(r.words, r.slots) for r in drawn), strict=True)
        vectors, rows, index, mask = packed(texts)
        states, scores = networks["parser"](vectors, rows)
        memory = networks["marker"](states, rows).flatten(0, 1)
        # Long trees go apart from short ones, so that less is spent on padding.
        whole = [at for at, rule in enumerate(drawn) if rule.tree]
        whole.sort(key=lambda at: len(actions(drawn[at].tree)))
        trees = sum(
            _composing_loss(
                networks["composer"],
                nn.functional.embedding(index[part], memory),
                mask[part],
                [poolings[at] for at in part],
                [drawn[at] for at in part],
            )
            for part in (whole[: -RULES // 4], whole[-RULES // 4 :])
        )
        tags = _tagging_loss(scores.flatten(0, 1)[index], texts, tagged)
        return {"tags": 0.6 * tags, "trees": trees / len(whole)}

    fit(networks, losses, steps, rate=2e-4)
