"""Finds what a rule may mean: cuts it into phrases, grounds each, and composes them."""

import heapq
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repv.domain import Domain
from repv.ltl import TRUE, Formula
from repv.rules.adjacent import bounded, bounded_results, with_own_thresholds
from repv.rules.assembly import Assembly, Senseless
from repv.rules.composer import compose, lay_slots
from repv.rules.conjoined import share_bounds
from repv.rules.encoder import Array
from repv.rules.entries import Entry
from repv.rules.grounder import Grounding, Meaning, ground, in_one_spelling, named_outright
from repv.rules.literals import Mark
from repv.rules.phrases import Cut, Span, divide, find_phrases, set_apart
from repv.rules.sense import amended, plausibility
from repv.rules.tree import Node, Slot, Use, leaves
from repv.rules.words import Word

_CUTS, _CHOICES, _COMPOSITIONS = 4, 12, 5
# The search goes on while what is left has this share of the best so far. A new cut, or a meaning
# of another kind, has to be composed afresh, which costs more.
_RIVAL_CUT, _RIVAL_CHOICE, _RIVAL_SHAPE = 0.12, 0.015, 0.12
_RECUT, _SEVERAL = 0.7, 0.25
_HOPELESS = 0.98  # a chance of a foreign phrase at which nothing is composed
# What is left of a reading's promise if it skips a phrase or a measure; if it leaves out something
# that the rule seems to name; and if two phrases side by side mean the same.
_SKIPS, _OVERLOOKS, _REPEATS = 0.3, 0.4, 0.4


class Choice(NamedTuple):
    """A cut, and a meaning for each of its phrases."""

    chance: float
    cut: Cut
    meanings: tuple[Meaning, ...]


class Candidate(NamedTuple):
    """`fit` is the chance of the tree. `sense` and `fullness` are at most 1."""

    formula: Formula
    choice: Choice
    fit: float
    sense: float
    fullness: float
    amended: bool

    @property
    def promise(self) -> float:
        return self.choice.chance * self.fit * self.sense * self.fullness


class Search(NamedTuple):
    """`foreign` is the networks' chance that the domain has nothing for one of the phrases."""

    words: list[Word]
    cuts: list[Cut]
    grounded: dict[Span, Grounding]
    candidates: list[Candidate]
    foreign: float

    def blamed(self) -> list[Span]:
        """The phrases that are likeliest to be foreign."""
        spans = max(self.cuts, key=lambda cut: _foreign(cut, self.grounded)).spans
        worst = min(max((self.grounded[span].foreign for span in spans), default=0), 0.5)
        return [span for span in spans if self.grounded[span].foreign >= worst]


def search(text: str, words: list[Word], domain: Domain) -> Search:
    cuts, states, tags = find_phrases(words)
    best = cuts[0].chance
    cuts = [cut for cut in cuts[:_CUTS] if cut.chance >= _RIVAL_CUT * best]
    grounded = ground(text, words, {span for cut in cuts for span in cut.spans}, domain)
    named = named_outright(words, domain)
    for spans, share in _mended(cuts, grounded, named, tags).items():
        grounded |= ground(text, words, set(spans) - set(grounded), domain)
        known = math.prod(1 - grounded[span].foreign for span in spans)
        if known:
            cuts.append(Cut(spans, share * best * known, mended=True))
    total = max(1, sum(cut.chance for cut in cuts))
    cuts = [cut._replace(chance=cut.chance / total) for cut in cuts]
    choices = sorted((c for cut in cuts for c in _choose(cut, grounded)), key=lambda c: -c.chance)
    foreign = sum(_foreign(cut, grounded) for cut in cuts)
    found = _candidates(words, states, choices, [kin for _, kin in named], domain)
    return Search(words, cuts, grounded, list(found) if foreign < _HOPELESS else [], foreign)


def _mended(
    cuts: list[Cut],
    grounded: dict[Span, Grounding],
    named: list[tuple[Span, frozenset[Entry]]],
    tags: list[list[float]],
) -> dict[tuple[Span, ...], float]:
    """More cuts, with their chances as shares of the best one's.

    The tagger does not know the domain. It may pass over a word that names an entry, or take the
    words for two entries as one phrase.
    """
    best, tried = cuts[0].spans, {cut.spans for cut in cuts}
    likeliest = [m.entry for span in best for m in grounded[span].meanings[:1]]
    missed = {set_apart(best, span) for span, kin in named if kin.isdisjoint(likeliest)}
    mended = dict.fromkeys(sorted(missed - tried)[:1], _RECUT)
    long = [(grounded[span].several, span) for span in best if span[1] > span[0] + 1]
    several, span = max(long, default=(0.0, (0, 0)))
    if several > _SEVERAL and (halved := divide(best, span, tags)) not in tried:
        mended[halved] = max(several, mended.get(halved, 0))
    return mended


def _foreign(cut: Cut, grounded: dict[Span, Grounding]) -> float:
    """The chance that this is the cut, and that the domain has nothing for one of its phrases."""
    return cut.chance * (1 - math.prod(1 - grounded[span].foreign for span in cut.spans))


def _choose(cut: Cut, grounded: dict[Span, Grounding]) -> list[Choice]:
    """The likeliest ways to give every phrase a meaning."""
    choices = [Choice(cut.chance, cut, ())]
    for span in cut.spans:
        longer = (
            Choice(choice.chance * meaning.chance, cut, (*choice.meanings, meaning))
            for choice in choices
            for meaning in grounded[span].meanings
        )
        choices = heapq.nlargest(_CHOICES, longer, key=lambda choice: choice.chance)
    return choices


def _candidates(
    words: list[Word],
    states: Array,
    choices: list[Choice],
    named: list[frozenset[Entry]],
    domain: Domain,
) -> Iterator[Candidate]:
    trees: dict[tuple[Slot, ...], list[tuple[Node, float]]] = {}
    best = 0.0
    for choice in choices:
        chance, cut, meanings = choice
        if chance < _RIVAL_CHOICE * best:
            return
        slots = tuple(lay_slots(words, zip(cut.spans, (m.mark for m in meanings), strict=True)))
        if slots not in trees and len(trees) < _COMPOSITIONS and chance >= _RIVAL_SHAPE * best:
            trees[slots] = compose(words, states, slots)
        numbers = {at: n for at, slot in enumerate(slots) if (n := words[slot.start].number)}
        counted, copies = share_bounds(words, cut.spans, meanings)
        places = bounded(words, cut.spans, meanings)
        formulas = in_one_spelling(with_own_thresholds(meanings, places, domain), domain)
        results = frozenset(bounded_results(meanings, places, domain))
        assembly = Assembly(dict(enumerate(formulas)), numbers, domain, copies, results)
        overlooks = any(kin.isdisjoint(m.entry for m in meanings) for kin in named)
        for tree, fit in trees.get(slots, ()):
            if chance * fit < _RIVAL_CHOICE * best:
                continue
            try:
                built = assembly.build(tree)
            except Senseless:
                continue
            fullness = _SKIPS ** _skips(tree, words, slots, counted) * _OVERLOOKS**overlooks
            for formula in dict.fromkeys([built, amended(built, domain)]) if built != TRUE else ():
                sense = plausibility(formula, domain) * _coherence(tree, counted)
                candidate = Candidate(formula, choice, fit, sense, fullness, formula != built)
                best = max(best, candidate.promise)
                yield candidate


def _coherence(tree: Node, meanings: Sequence[Meaning]) -> float:
    """Less than 1 if a quantity has no bound, or if two phrases of one clause mean the same."""
    bounded = {meaning.entry.name for meaning in meanings if meaning.mark is not Mark.QUANTITY}
    loose = any(meaning.entry.name not in bounded for meaning in meanings)
    repeats = False
    for clause in tree.args:
        slots = {leaf.slot for leaf in leaves(clause) if leaf.slot < len(meanings)}
        said = [meanings[at].formula for at in slots if meanings[at].mark is not Mark.STRING]
        repeats |= len(set(said)) < len(said)
    return (_REPEATS**3 if loose else 1) * (_REPEATS if repeats else 1)


def _skips(
    tree: Node, words: list[Word], slots: Sequence[Slot], meanings: Sequence[Meaning]
) -> bool:
    """Whether a measure goes unused, or a phrase and every other that speaks of the same thing."""
    used = {leaf.slot for leaf in leaves(tree) if leaf.use != Use.SKIP}
    spoken = {meanings[at].entry.name for at in used if at < len(meanings)}
    numbers = ((at, words[slot.start].number) for at, slot in enumerate(slots))
    measures = {at for at, n in numbers if at >= len(meanings) and n and n.sure and n.unit}
    return not measures <= used or any(meaning.entry.name not in spoken for meaning in meanings)
