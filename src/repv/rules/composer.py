"""Works out how a rule's phrases fit together, by a beam search over trees."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from repv.rules.clues import spelling_of
from repv.rules.encoder import NEVER, Array, Text, alone, run, to_text
from repv.rules.literals import Mark
from repv.rules.phrases import Span
from repv.rules.tree import Act, Draft, Node, Slot, Use
from repv.rules.words import Word

_ACTS, _USES = len(Act), len(Use)
STATE_SIZE, STEP_CODES = 256, 4 * _ACTS + _USES
_BEAM = 5
_ECHO = 0.6
_FLOOR = math.log(0.002)
_MARGIN = math.log(0.015)


def lay_slots(words: Sequence[Word], phrases: Iterable[tuple[Span, Mark]]) -> list[Slot]:
    """The phrases, and after them each number that is in none."""
    slots = [Slot(*span, mark) for span, mark in phrases]
    inside = {at for slot in slots for at in range(slot.start, slot.end)}
    free = (at for at, word in enumerate(words) if word.number and at not in inside)
    return slots + [Slot(at, at + 1, Mark.NUMBER) for at in free]


def marked_text(words: Sequence[Word], slots: Sequence[Slot]) -> tuple[Text, Array]:
    """The encoder's input, and for each slot the weights that average its pieces.

    A phrase also takes in the other mentions of its words, since an order may be given by those:
    "visit A and B, but B first". A rule with no slot ("the plan must end") gets an empty row,
    which nothing can point at.
    """
    marks = [1] * len(words)
    for start, end, mark in slots:
        marks[start:end] = [2 * mark] + [2 * mark + 1] * (end - start - 1)
    text = to_text([word.form for word in words], marks)
    pooling = np.zeros((len(slots) or 1, len(text.pieces)), np.float32)
    for row, slot in zip(pooling, slots, strict=False):
        first, last = text.starts[slot.start], text.starts[slot.end]
        row[first:last] = 1 / (last - first)
    said = [spelling_of(words[start:end]).stems for start, end, _ in slots]
    own = pooling.copy()
    for at, stems in enumerate(said):
        twins = [n for n, other in enumerate(said) if n != at and _repeats(stems, other)]
        if twins:
            pooling[at] += _ECHO * own[twins].mean(0)
    return text, pooling


def _repeats(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one and other) and (one <= other or other <= one)


def pooled(memory: Array, pooling: Array) -> tuple[Array, Array]:
    """Each slot's vector, and what bars the empty rows. Training passes torch's tensors."""
    absent = ((pooling.sum(-1) == 0) * NEVER)[:, None, :, None]
    return (pooling @ memory)[:, None], absent


def told(drafts: Sequence[Draft], slots: Sequence[Slot], count: int) -> tuple[Array, Array]:
    """What the decoder knows of each draft.

    Two codes are for its last action and its place in the tree. Three rows of `count` flags are for
    the slot that it last pointed at, the next phrase that it lacks, and the slots that it has.
    """
    steps, flags = [], np.zeros((len(drafts), 3, count), np.float32)
    for row, draft in enumerate(drafts):
        last, parent = draft.last, draft.open[-1]
        if last >= _ACTS:
            slot, use = divmod(last - _ACTS, _USES)
            last, flags[row, 0, slot] = _ACTS + use, 1
        for slot in draft.waiting(slots)[:1]:
            flags[row, 1, slot] = 1
        for slot in draft.used:
            flags[row, 2, slot] = 1
        steps.append((last, _ACTS + _USES + 3 * parent.act + min(len(parent.args), 2)))
    return np.array(steps, np.int64), flags


def compose(
    words: Sequence[Word], states: Array, slots: Sequence[Slot]
) -> list[tuple[Node, float]]:
    """The likeliest trees and their chances. Each accounts for every phrase."""
    text, pooling = marked_text(words, slots)
    (memory,) = run("marker", states, alone(text))
    vectors, absent = pooled(memory, pooling[None])
    rule = memory, vectors, absent.astype(np.float32)
    beam = [(0.0, Draft(), 0)]
    hidden = np.zeros((1, 1, 2 * STATE_SIZE), np.float32)
    found: list[tuple[Node, float]] = []
    floor = _FLOOR
    for _ in range(12 + 8 * len(slots)):
        so_far, drafts, rows = zip(*beam, strict=True)
        steps, flags = told(drafts, slots, len(pooling))
        scores, hidden = run(
            "composer", *rule, steps[:, None], flags[:, None], hidden.take(rows, 0)
        )
        options = [
            (so_far[row] + score, row, action)
            for row, each in enumerate(scores[:, 0].tolist())
            for action, score in enumerate(each)
            if score >= floor
        ]
        beam = []
        for score, row, action in sorted(options, reverse=True):
            if score < floor or len(beam) == _BEAM:
                break
            if drafts[row].allows(action, slots):
                draft = drafts[row].then(action)
                if draft.tree:
                    found.append((draft.tree, math.exp(score)))
                    floor = max(floor, score + _MARGIN)
                else:
                    beam.append((score, draft, row))
        beam = [each for each in beam if each[0] >= floor]
        if not beam:
            break
    return found
