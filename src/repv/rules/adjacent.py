"""What a bound does to the phrase that it directly follows."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from repv.domain import Domain, parse_expression
from repv.ltl import Op
from repv.rules.entries import Shape, Subject, roots
from repv.rules.grounder import Meaning
from repv.rules.literals import Mark, comparison
from repv.rules.phrases import Span
from repv.rules.words import Word

_LINKS = frozenset({"is", "are", "that", "which", "at", "to", "a", "an", "the", "it", "of", "by"})


def bounded(words: Sequence[Word], spans: Sequence[Span], meanings: Sequence[Meaning]) -> list[int]:
    """The phrases after which a bound or a goal stands, with no "when" or "and" between them."""
    places = []
    for at, (left, right) in enumerate(pairwise(spans)):
        after, gap = meanings[at + 1], {word.form for word in words[left[1] : right[0]]}
        number = after.entry.shape is Shape.NUMBER and any(w.number for w in words[slice(*right)])
        goal = after.mark is Mark.STRING and "to" in {words[left[1] - 1].form, *gap}
        places += [at] * ((number or goal) and gap <= _LINKS)
    return places


def with_own_thresholds(
    meanings: Sequence[Meaning], places: Sequence[int], domain: Domain
) -> tuple[Meaning, ...]:
    """In "an obstacle closer than 5 m" the rule's number stands, not that of `obstacle`."""
    changed = list(meanings)
    for at in places:
        named, bound = meanings[at : at + 2]
        if named.entry.proposition and named.formula.op is Op.ATOM:
            sides = comparison(domain.propositions[named.entry.name].when.strip())
            if sides and sides[0] == bound.entry.term and sides[2] not in ("0", "0.0"):
                changed[at] = replace(named, formula=bound.formula)
    return tuple(changed)


def bounded_results(
    meanings: Sequence[Meaning], places: Sequence[int], domain: Domain
) -> Iterator[str]:
    """The commands whose result is bounded: "fill above 5 l" is about the level afterwards."""
    for at in places:
        command, bound = meanings[at : at + 2]
        if command.entry.subject is Subject.COMMAND and bound.entry.subject is Subject.STATE:
            call = domain.by_short_name[command.entry.name]
            for name in call.sets.keys() & roots(bound.entry, domain):
                if not isinstance(parse_expression(call.sets[name]), ast.Constant):
                    yield call.name
