"""The words that a team uses for one formula, and how a new rule's words compare with them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from repv.domain import Domain, about_world, state_of
from repv.interpret import gist
from repv.interpret.stances import (
    HEDGE,
    HEDGES,
    Senses,
    Stance,
    shared_by_names,
    stances,
    without_self,
)
from repv.ltl import Formula
from repv.rules.clues import spelling, stem, stems
from repv.rules.entries import Entry, Subject, entries_of, roots
from repv.rules.numerals import Number
from repv.rules.words import split

_ANYTHING = re.compile(r"\b(no|some|any|every)thing\b")


class Vocabulary:
    """The `vague` wordings leave a sensor or a number to the convention: "go if it is safe"."""

    def __init__(
        self, meant: Formula, plain: Sequence[str], vague: Sequence[str], domain: Domain
    ) -> None:
        self._meant, self._domain = meant, domain
        self._wordings = [*plain, *vague]
        self._mostly_vague = len(vague) > len(plain)
        self._names = sensor_names(meant, domain)
        self._stems = frozenset().union(*map(stems, self._wordings))
        self._numbers = frozenset().union(*map(numbers, self._wordings))
        self._always_numbered = all(map(numbers, self._wordings))
        demand = list(_describe(meant, domain, world=False))
        described = [*_describe(meant, domain, world=True), *demand]
        worded = self._stances(*self._wordings)
        said = [*worded, *described]
        self._senses, self._worded = _senses(said), _senses(worded)
        self._affirmed = _senses(each for each in said if not each.unsure)
        self._sensed = _topics(self._stances(*self._names)) - _topics(demand)
        self._spelt_out = _topics([*self._stances(domain.about, *plain), *described])
        self._setting = _topics(self._stances(domain.about)) - _named_topics(domain)
        cues = frozenset().union(*map(self._left_unsaid, vague))
        self._cues = cues | {HEDGE} if cues & HEDGES else cues

    def covers(self, rule: str) -> bool:
        """Whether every word is known from the wordings, and enough of them are there."""
        if self._mostly_vague and not (self.has_cue(rule) or numbers(rule)):
            return False
        return all(map(self._knows, self._stances(rule)))

    def repeats(self, rule: str) -> bool:
        """Whether each word is like one of the wordings' own, whatever else the formula has."""
        return self.covers(rule) and all(each.senses & self._worded for each in self._stances(rule))

    def names_no_sensor(self, rule: str) -> bool:
        """Whether it leaves the condition unsaid, as the vague wordings do."""
        vague = self.has_cue(rule) or (self._cues & HEDGES and _ANYTHING.search(rule.lower()))
        return bool(vague) and not any(touches_on(rule, name) for name in self._names)

    def changes_subject(self, rule: str) -> bool:
        """Whether it has another number, or names more or less than the wordings do."""
        stated = numbers(rule)
        other_number = not stated <= self._numbers or (not stated and self._always_numbered)
        return other_number or self._names_more(rule) or self._names_less(rule)

    def strays(self, rule: str) -> bool:
        """Whether it has a word that is contrary, or is about something else in the domain."""
        return any(self._is_stray(each) for each in self._stances(rule) if not self._knows(each))

    def has_cue(self, rule: str) -> bool:
        """Whether it has a word for that which the vague wordings leave unsaid."""
        return not self._cues.isdisjoint(self._left_unsaid(rule))

    def has_demand(self, rule: str) -> bool:
        """Whether some word that is not a sensor's name takes the wordings' side."""
        rest = rule.lower()
        for name in self._names:
            rest = rest.replace(name, "it")
        said = (each for each in self._stances(rest) if not each.unsure)
        return any(each.senses & self._senses and not each.topics & self._sensed for each in said)

    def _stances(self, *texts: str) -> list[Stance]:
        return [each for text in texts for each in stances(text, self._domain)]

    def _left_unsaid(self, text: str) -> Senses:
        said = self._stances(text)
        new = _senses(each for each in said if each.topics.isdisjoint(self._spelt_out))
        return new | (_senses(said) & HEDGES)

    def _knows(self, stance: Stance) -> bool:
        # "Do not descend quickly" does not vouch for "descend quickly".
        shared = stance.senses & (self._senses if stance.unsure else self._affirmed)
        if HEDGE in stance.senses or any(isinstance(sense, str) for sense in shared):
            return True
        if self._cues & HEDGES and stance.topics & self._sensed and not stance.senses & HEDGES:
            return True  # in "when traffic allows", it is the hedge that takes a side
        # A word has several senses in the thesaurus, and one may agree by chance.
        clashes = any(isinstance(s, int) and -s in self._senses for s in stance.senses - shared)
        return bool(shared or stance.senses & self._setting) and not clashes

    def _is_stray(self, stance: Stance) -> bool:
        if stance.opposites & self._senses:
            return not stance.unsure
        return bool(stance.topics & _named_topics(self._domain))

    def _names_more(self, rule: str) -> bool:
        domain = self._domain
        said, own = stems(" ".join(without_self(rule, domain))), gist.subjects(self._meant, domain)
        vague = self.has_cue(rule)
        if vague:  # to single out one sensor of a vague condition is another rule
            own -= gist.sensors(self._meant, domain)
        others = (
            entry
            for entry in entries_of(domain)
            if own.isdisjoint(roots(entry, domain)) or self._is_other_manoeuvre(entry, vague)
        )
        names = (stems(entry.value or entry.name) for entry in others)
        return any(name <= said and not name <= self._stems for name in names)

    def _is_other_manoeuvre(self, entry: Entry, vague: bool) -> bool:
        """To turn right is another thing than to move, though both are made of the same state.

        To move forward is a way to move, so a formula that forbids moving has it covered. So has
        one that asks for it, in a rule that is `vague` anyway.
        """
        name = stems(entry.name)
        covered = (stems(text) for text, helps in gist.literals(self._meant) if vague or not helps)
        defined = entry.proposition and entry.subject is Subject.STATE
        other = entry.name not in self._meant.atoms() and not any(each < name for each in covered)
        return defined and len(name) > 1 and other

    def _names_less(self, rule: str) -> bool:
        said = " ".join(without_self(rule, self._domain))
        # One wording does not show that a name's words always stand side by side.
        whole = list(self._names) if self._wordings[1:] else []
        parts: Iterable[str] = [*whole, *(part for name in self._names for part in name.split())]
        parts = (part for part in parts if stem(part) not in shared_by_names(self._domain))
        needed = (part for part in parts if all(_has(each, part) for each in self._wordings))
        return not all(_has(said, part) for part in needed)


def sensor_names(formula: Formula, domain: Domain) -> dict[str, frozenset[str]]:
    """What the domain calls the formula's sensors, and which of them each name stands for."""
    own = gist.sensors(formula, domain)
    sensed = ((e, roots(e, domain)) for e in entries_of(domain) if e.subject is Subject.WORLD)
    return {(e.value or e.name).replace("_", " "): each for e, each in sensed if each <= own}


def numbers(text: str) -> frozenset[Number]:
    return frozenset(word.number for word in split(text) if word.number and word.number.sure)


def touches_on(text: str, name: str) -> bool:
    return spelling(name).touches(spelling(text))


def _has(text: str, words: str) -> bool:
    """Whether the text has a word on the topic of this one, or these very words side by side."""
    if " " not in words:
        return touches_on(text, words)
    said, wanted = (" ".join(stem(word.form) for word in split(each)) for each in (text, words))
    return f" {wanted} " in f" {said} "


def _describe(formula: Formula, domain: Domain, *, world: bool) -> Iterator[Stance]:
    """The domain's words for the formula's condition, or for its demand."""
    for text, helps in gist.literals(formula):
        if about_world(text, domain) == world:
            proposition = domain.propositions.get(text)
            names = [text, proposition.about] if proposition else state_of(text, domain)
            for stance in (each for name in names for each in stances(name, domain)):
                yield stance.denied() if proposition and helps == world else stance


@lru_cache(maxsize=16)
def _named_topics(domain: Domain) -> Senses:
    return _topics(each for entry in entries_of(domain) for each in stances(entry.name, domain))


def _senses(found: Iterable[Stance]) -> Senses:
    return frozenset().union(*(each.senses for each in found))


def _topics(found: Iterable[Stance]) -> Senses:
    return frozenset().union(*(each.topics for each in found))
