"""A text as a bag of signed senses: "never stop" and "keep moving" take the same stance.

This is much cruder than the reader, and errs in other places, so it serves as a second opinion.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from repv.domain import Domain
from repv.rules.clues import spelling, stem, stems
from repv.rules.entries import Subject, entries_of
from repv.rules.words import split

Senses = frozenset[int | str]


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_DENIALS = _stems(
    """no not never nothing nobody none cannot dont avoid refrain prevent fail ignore disregard
    violate forbid forbidden prohibit absence"""
)
_OPENERS = _stems("if when whenever while once where wherever provided after upon so but then")
_DENYING_OPENERS = _stems("unless until till without before except")
# A denial passes through these: "do not remain stopped".
_LINKS = _stems(
    """remain stay keep continue resume only let come bring make sure ensure always ever every each
    you it they must can may might could would need require expect please try too very just both
    also from on into through up out their them yourself other another itself which who own"""
)
# These name nothing that a robot could sense or do.
_EMPTY = _stems(
    """respect obey observe heed honour honor comply follow adhere mind maintain give take grant see
    seen notice detect spot sense encounter face reach appear show indicate display find present
    visible exist meet become time first complete completely full fully entirely total proper
    properly promptly soon already currently way path route ahead forward thing anything something
    everything opportunity mean call case rule signal"""
)
# What stands in for a condition that is not spelt out: all is well, or something is the matter.
_WELL = _stems(
    """safe clear free open empty possible able allow permit permitted appropriate feasible fine
    okay ok unobstructed unblocked"""
)
_AMISS = _stems(
    """unsafe danger dangerous risk risky hazard hazardous obstacle obstruction obstruct block
    blockage necessary reason cause justification threat impossible"""
)
_NEEDLESS = _stems(
    """unnecessary unnecessarily needless needlessly unneeded unwarranted undue unduly pointless
    safely condition circumstance situation indefinitely forever"""
)
WELL, AMISS, HEDGE = "all is well", "something is amiss", "it depends"
HEDGES: Senses = frozenset([WELL, AMISS, HEDGE])
_SELF = _stems("robot vehicle machine")
_GOING_ON = _stems("enter pass cross")
_PLAINER = (
    (r"\b(as|so) long as\b", "while"),
    (r"\bwait for\b(?=.*\bbefore\b)", "wait until"),
    (r"\b(until|till)\b([^,;]*?)\b(cross(ed|es)?|pass(ed|es)?|cleared|gone)\b", r"while\2"),
    (r"\b(carry on|press on|progress|flow(ing)?|(continu|resum)(e|ing)(?! \w+ing| to))\b", "move"),
    (r"\b(clear|free) of\b", "no"),
    (r"\b(\w+) (has|have|is|are) (cleared|gone)\b", r"no \1"),
    (r"\bno need\b", "no reason"),
    (r"\b(reason|cause) to \w+", r"\1"),
    (r"(?<=thing )(is )?(requir|forc|prevent|stop)(es|s|ing|ping)\b[^,;]*", "necessary"),
    (r"\b(allow|permit)(?= \w)", "let"),
    (r"\bturns\b", "becomes"),
    (r"(\b(when|until|till|once|if|after|for)\b[^,;]*)\bchange[sd]?\b(?! \w+s\b)", r"\1becomes"),
)


class Stance(NamedTuple):
    """A word, or two that go together. After a denial's first word, its reach is `unsure`."""

    senses: Senses
    opposites: Senses
    unsure: bool = False

    @property
    def topics(self) -> Senses:
        return self.senses | self.opposites

    def denied(self) -> "Stance":
        return self._replace(senses=self.opposites, opposites=self.senses)


@lru_cache(maxsize=4096)
def stances(text: str, domain: Domain) -> tuple[Stance, ...]:
    for pattern, plainer in _PLAINER:
        text = re.sub(pattern, plainer, text.lower())
    terms = list(_terms(text, domain))
    # "Go only if it is clear" says: do not go if it is not.
    only = "only" in terms
    clauses: list[tuple[bool, list[str]]] = [(only, [])]
    for term in terms:
        if stem(term) in _OPENERS:
            clauses.append((only, []))
        elif stem(term) in _DENYING_OPENERS or term in ",;:.":
            clauses.append((term.isalpha(), []))
        elif stem(term) not in _LINKS:
            clauses[-1][1].append(term)
    return tuple(each for denied, terms in clauses for each in _clause(terms, denied, domain))


def _clause(terms: list[str], denied: bool, domain: Domain) -> Iterator[Stance]:
    unsure, passed = False, None
    for before, term in pairwise(["", *terms]):
        root = stem(term)
        if root in _DENIALS or term.endswith("n't"):
            denied = not denied
        elif term in ("or", "nor"):
            denied = denied or unsure
        elif root in _NEEDLESS:
            yield Stance(frozenset([HEDGE]), frozenset())
        elif (root in _EMPTY and before != "and") or root in shared_by_names(domain):
            passed = term if denied else None
        elif spelling(term).senses:
            stance = _stance("move" if denied and root in _GOING_ON else term)
            yield stance.denied() if denied else stance._replace(unsure=unsure)
            denied, unsure = False, unsure or denied
    if denied and passed:
        yield _stance(passed).denied()


def _stance(term: str) -> Stance:
    spelt, root, lines = spelling(term), stem(term), _lines(term)
    for words, like, own, other in ((_WELL, "clear", WELL, AMISS), (_AMISS, "block", AMISS, WELL)):
        if root in words or lines & _lines(like):
            return Stance(spelt.senses | {own}, spelt.opposites | {other})
    return Stance(spelt.senses, spelt.opposites)


@lru_cache(maxsize=16)
def shared_by_names(domain: Domain) -> frozenset[str]:
    """Words that tell no sensors apart, as "light" in "red light" and "green light"."""
    sensed = {entry.name for entry in entries_of(domain) if entry.subject is Subject.WORLD}
    last = Counter(stem(name.rpartition("_")[2]) for name in sensed if "_" in name)
    return frozenset(word for word, count in last.items() if count > 1)


def _terms(text: str, domain: Domain) -> Iterator[str]:
    forms = without_self(text, domain)
    while forms:
        first, pair = forms[0], " ".join(forms[:2])
        joined = _lines(pair) != frozenset().union(*map(_lines, forms[:2]))
        yield pair if joined else first
        del forms[: 1 + joined]


def _lines(text: str) -> Senses:
    return frozenset(sense for sense in spelling(text).senses if isinstance(sense, int))


def without_self(text: str, domain: Domain) -> list[str]:
    """The words, less the articles and the robot itself: "the car" is not "a car"."""
    forms = [word.form for word in split(text) if not (word.number and word.number.sure)]
    own = _SELF | stems(f"{domain.name} {domain.about}")
    pairs = zip(["", *forms], forms, strict=False)
    kept = (form for before, form in pairs if not (before in ("the", "your") and stem(form) in own))
    return [form for form in kept if form not in ("a", "an", "the", "your", "its")]
