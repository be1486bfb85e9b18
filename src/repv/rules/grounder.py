"""Matches each phrase of a rule with what it may mean in a domain, or with nothing."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from repv.domain import Domain
from repv.ltl import Formula, and_, or_
from repv.rules.clues import (
    COMPARATORS,
    comparator,
    side_of_range,
    spelling,
    spelling_of,
    stem,
    stems,
)
from repv.rules.descriptions import directions
from repv.rules.encoder import Array, Text, encode, log_softmax, run, to_text
from repv.rules.entries import Entry, entries_of, roots
from repv.rules.intervals import numbers_in
from repv.rules.lexicon import Lexicon
from repv.rules.literals import (
    FORMS,
    RANGES,
    Form,
    Mark,
    Measure,
    allowed_forms,
    effect,
    literal,
    mark_of,
)
from repv.rules.phrases import Span
from repv.rules.proofreading import strange_words
from repv.rules.sense import equivalent
from repv.rules.strings import index_in, strings_for
from repv.rules.units import convert, named
from repv.rules.views import views
from repv.rules.words import Word

_BOTH_WAYS = re.compile(
    r"(either|both|any|each) (way|direction|side|sense)|±|\+ (/ )?-|plus or minus"
)
_PLAIN_SPEED = "current travel drive ground linear commanded robot vehicle"
_FLOOR, _WORTH_MERGING = 0.008, 0.02
# The network is too sure of itself with robots that it has not seen.
_TEMPERATURE = 1.25
_AGAINST_WORDING, _MISPLACED = 0.03, 0.03
_COMPARING = np.flatnonzero([form.test in COMPARATORS for form in FORMS])
_HEEDED = {
    sign: np.array([1 if FORMS[at].test == sign else _AGAINST_WORDING for at in _COMPARING])
    for sign in COMPARATORS
}


@dataclass(frozen=True, slots=True)
class Meaning:
    formula: Formula
    mark: Mark
    entry: Entry
    chance: float
    clues: Array = field(compare=False)


@dataclass(frozen=True, slots=True)
class Grounding:
    """What a phrase may mean, best first, and the chance that the domain has nothing for it."""

    meanings: tuple[Meaning, ...]
    foreign: float
    several: float  # the chance that these words speak of more than one thing
    clues: Array = field(compare=False)  # the highest that any entry has


def span_flags(rule: Text, spans: Sequence[Span], width: int) -> Array:
    """For each phrase, which pieces of the rule are in it."""
    flags = np.zeros((len(spans), width), np.float32)
    for row, (start, end) in zip(flags, spans, strict=True):
        row[rule.starts[start] : rule.starts[end]] = 1
    return flags


@lru_cache(maxsize=16)
def _prepare(domain: Domain) -> tuple[Lexicon, list[Array]]:
    lexicon = Lexicon({e: roots(e, domain) for e in entries_of(domain)}, domain.about)
    return lexicon, [*map(np.ascontiguousarray, views(*encode(lexicon.texts)))]


def ground(
    text: str, words: list[Word], wanted: set[Span], domain: Domain
) -> dict[Span, Grounding]:
    if not (spans := sorted(wanted)):
        return {}
    lexicon, entries = _prepare(domain)
    forms = [word.form for word in words]
    rule = to_text(forms)
    states, mask = encode([rule, *(to_text(forms[slice(*span)]) for span in spans)])
    clues, allowed = lexicon.compare([(words, span) for span in spans])
    longest = int(mask[1:].sum(1).max())
    phrases = views(states[1:, :longest], mask[1:, :longest])
    context = states[:1], mask[:1], span_flags(rule, spans, mask.shape[1])
    matched = run("matcher", *phrases, *entries, *context, lexicon.kin, clues, allowed)
    found = {}
    for span, score, edge, odds, facts in zip(spans, *matched, clues, strict=True):
        chances = _chances(score, comparator(words[slice(*span)]))
        meanings, edges = [], edge[rule.starts[:-1]]
        for cell in np.flatnonzero(chances[:-1] > _FLOOR).tolist():
            row, column = divmod(cell, len(FORMS))
            entry, form, chance = lexicon.entries[row], FORMS[column], float(chances[cell])
            for spellings, share in strings_for(entry, text, words, span, edges):
                formula, mark = _meaning(entry, form, spellings, words, span, domain)
                share *= _MISPLACED if lexicon.belongs_elsewhere(entry, spellings) else 1
                meanings.append(Meaning(formula, mark, entry, share * chance, facts[row]))
        several = 1 / (1 + math.exp(-odds))
        found[span] = Grounding(_merge(meanings, domain), float(chances[-1]), several, facts.max(0))
    return found


def _merge(meanings: list[Meaning], domain: Domain) -> tuple[Meaning, ...]:
    """Best first, with one for all that say the same, as `stopped` and `!moving` do."""
    merged: list[Meaning] = []
    for meaning in sorted(meanings, key=lambda meaning: -meaning.chance):
        for at, kept in enumerate(merged):
            if _same(kept, meaning, domain):
                plainer = meaning if meaning.entry.proposition > kept.entry.proposition else kept
                merged[at] = replace(plainer, chance=kept.chance + meaning.chance)
                break
        else:
            merged.append(meaning)
    return tuple(sorted(merged, key=lambda meaning: -meaning.chance))


def in_one_spelling(meanings: Sequence[Meaning], domain: Domain) -> list[Formula]:
    """For each meaning, the formula of the first that says the same, so that repeats show."""
    return [next(x.formula for x in meanings if _same(x, each, domain)) for each in meanings]


def _same(one: Meaning, other: Meaning, domain: Domain) -> bool:
    if one.formula == other.formula:
        return one.mark is other.mark
    marks = {one.mark, other.mark}
    defined = one.entry.proposition or other.entry.proposition
    if not defined or other.chance < _WORTH_MERGING or marks & {Mark.COMMAND, Mark.QUANTITY}:
        return False
    kin = roots(one.entry, domain) == roots(other.entry, domain)
    return kin and equivalent(one.formula, other.formula, domain)


def _chances(scores: Array, worded: str | None) -> Array:
    """Within each entry, move weight away from the bounds that go against the wording."""
    chances = np.exp(log_softmax(scores / _TEMPERATURE))
    if worded:
        table = chances[:-1].reshape(-1, len(FORMS))
        before = table.take(_COMPARING, 1) + 1e-12
        after = before * _HEEDED[worded]
        table[:, _COMPARING] = after * (before.sum(1) / after.sum(1))[:, None]
    return chances


def _meaning(
    entry: Entry, form: Form, strings: Sequence[str], words: list[Word], span: Span, domain: Domain
) -> tuple[Formula, Mark]:
    """The formula for the network's choice, mended where the wording leaves no doubt."""
    phrase = words[slice(*span)]
    plain = form.test in COMPARATORS and form.measure is Measure.PLAIN
    if plain and _goes_both_ways(entry, words, span, domain):
        form = replace(form, measure=Measure.MAGNITUDE)
    if form.test in RANGES and (side := side_of_range(phrase)):
        form = replace(form, test=side)
    index = index_in(words, entry)
    numbers = numbers_in([word for word in phrase if word is not index])
    if entry.index and not allowed_forms(entry, numbers)[FORMS.index(form)]:
        form = Form("bare")  # the only number was the index
    options = (literal(entry, form, numbers, string) for string in strings)
    formula = (or_ if form.positive else and_)(*options)
    # A command is over in a moment, so "while seated" speaks of the state that it leaves.
    during = span[0] and words[span[0] - 1].form in ("while", "whilst") and len(phrase) < 4
    if during and not phrase[0].form.endswith("ing") and (state := effect(formula, domain)):
        return state, Mark.STATE
    return formula, mark_of(entry, form)


def _goes_both_ways(entry: Entry, words: list[Word], span: Span, domain: Domain) -> bool:
    """Whether a bound is on a magnitude. A speed limit holds in reverse too, unless it says not."""
    variable, phrase = domain.state.get(entry.name), words[slice(*span)]
    if variable is None or any(word.number and word.number.value <= 0 for word in phrase):
        return False
    said = " ".join(word.form for word in phrase)
    if _BOTH_WAYS.search(said):
        return True
    if "within" in said and convert(1, entry.unit, named("rad")):
        return True
    if re.search("within .* of", said):
        return entry.signed or variable.rate is not None
    backwards = (
        spelling(" ".join(directions(variable.about)[-1])).senses & spelling("astern").senses
    )
    # A speed that is called nothing else is either never negative, or negative in reverse.
    called = stems(variable.about) - stems(f"{domain.about} {_PLAIN_SPEED}")
    mere = bool(called) and called <= stems("speed velocity")
    forwards = spelling("onward").senses & spelling_of(words).senses
    return bool(backwards or mere) and not forwards


def named_outright(words: Sequence[Word], domain: Domain) -> list[tuple[Span, frozenset[Entry]]]:
    """Where the rule has the very name of an entry, and the entries that would account for it."""
    lexicon, said = _prepare(domain)[0], spelling_of(words).stems - stems(domain.about)
    found = []
    for row, (entry, spelt) in enumerate(zip(lexicon.entries, lexicon.names, strict=True)):
        if (name := spelt.stems) and name <= said and not entry.side:
            places = [at for at, word in enumerate(words) if stem(word.form) in name] or [0]
            # "Red" does not account for "amber". A string such as "start" is often a plain word.
            alone = entry.value and places[0] in strange_words(words, ())
            related = zip(lexicon.entries, lexicon.kin[row].tolist(), strict=True)
            accounts = frozenset(
                e
                for e, near in related
                if (near and not (alone and e.value)) or name & stems(e.text)
            )
            found.append(((places[0], places[: len(name)][-1] + 1), accounts))
    return found
