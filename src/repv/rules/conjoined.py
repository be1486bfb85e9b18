"""One bound for several quantities, as in "height and width are at most 2 m"."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, permutations

from repv.ltl import Formula, atom
from repv.rules.entries import Entry, Shape
from repv.rules.grounder import Meaning
from repv.rules.literals import Mark
from repv.rules.phrases import Span
from repv.rules.words import Word

_JOINTS = frozenset({"and", "or", "nor"})


def share_bounds(
    words: Sequence[Word], spans: Sequence[Span], meanings: Sequence[Meaning]
) -> tuple[list[Meaning], dict[int, list[Formula]]]:
    """The meanings, in which such quantities count as their partner; and their copies of the bound.

    The copies go by the slot of the phrase that has the bound.
    """
    bounds = {m.entry.name: at for at, m in enumerate(meanings) if m.mark is not Mark.QUANTITY}
    counted, copies = list(meanings), defaultdict(list)
    for listed in _lists(words, spans):
        for own, other in permutations(listed, 2):
            loose, partner = counted[own].entry, meanings[other].entry
            if loose.name not in bounds and partner.name in bounds and _alike(loose, partner):
                at = bounds[partner.name]
                copies[at].append(_with_term(meanings[at].formula, partner.term, loose.term))
                counted[own] = replace(meanings[own], entry=partner)
    return counted, copies


def _lists(words: Sequence[Word], spans: Sequence[Span]) -> Iterator[range]:
    """The phrases on each side of an "and", with those that commas join to them."""
    first = 0
    for right, (before, after) in enumerate(pairwise(spans), 1):
        between = [word.form for word in words[before[1] : after[0] + 1]]
        if not _JOINTS.isdisjoint(between):
            yield range(first, right + 1)
        elif between[0] != "," or len(between) > 3:
            first = right


def _alike(one: Entry, other: Entry) -> bool:
    return other.shape is Shape.NUMBER and (one.subject, one.unit) == (other.subject, other.unit)


def _with_term(formula: Formula, old: str, new: str) -> Formula:
    if formula.text:
        return atom(re.sub(rf"(?<!\w){re.escape(old)}(?!\w)", new, formula.text))
    return replace(formula, args=tuple(_with_term(arg, old, new) for arg in formula.args))
