"""Reads a rule: weighs what it may mean, or refuses it."""

import heapq
from collections import defaultdict
from functools import lru_cache

from repv.domain import Domain
from repv.ltl import Formula, show
from repv.rules.clues import spelling, spelling_of, stems
from repv.rules.encoder import MAX_PIECES, to_text
from repv.rules.entries import entries_of
from repv.rules.measures import borrows_unit, has_time, lost_amount, unconvertible, with_odd_unit
from repv.rules.phrases import Span
from repv.rules.plurals import covered
from repv.rules.proofreading import correct, lost_clause, strange_words
from repv.rules.reading import EVIDENCE, Reading, Readings
from repv.rules.recurrence import recurring
from repv.rules.search import Candidate, Search, search
from repv.rules.sense import unbreakable
from repv.rules.weighing import chances
from repv.rules.words import Word, split

MAX_CHARACTERS = 1000
MAX_READINGS = 8
_REFUSE_ABOVE = 0.6
_DOUBTFUL = 1 / 3  # a chance of a foreign phrase at which no mere guess is given
_LEAST_WEIGHT = 0.004
_SOME_DAY = "eventually sooner later sometime point stage time plan job task run please"


@lru_cache(maxsize=4096)
def read(text: str, domain: Domain) -> Readings:
    words = correct(split(text[:MAX_CHARACTERS]), domain)
    if len(text) > MAX_CHARACTERS or len(to_text([w.form for w in words]).pieces) > MAX_PIECES:
        return _refuse(text, "the rule is too long to read; split it into several")
    if not entries_of(domain):
        return _refuse(text, f"{domain.name} has nothing that a rule could speak of")
    nothing = f'found nothing that is demanded or forbidden in "{text.strip()}"'
    if not any(map(str.isalpha, text)):
        return _refuse(text, nothing)
    found = search(text, words, domain)
    *shares, _, foreign = chances(found, domain).tolist()
    weights: dict[Formula, float] = defaultdict(float)
    refined: dict[Formula, float] = defaultdict(float)
    for candidate, share in zip(found.candidates, shares, strict=True):
        weights[candidate.formula] += share
        for formula, part in recurring(candidate, words, domain).items():
            refined[formula] += part * share
    readings = _likeliest(weights)
    guess = found.foreign > _DOUBTFUL and max(weights.values(), default=1) < 0.5
    if (guess or foreign > _REFUSE_ABOVE * (foreign + sum(shares))) and (blamed := found.blamed()):
        quoted = " or ".join(_quote(text, words, span) for span in blamed)
        return _refuse(text, f"{domain.name} has no sensor, state or command for {quoted}", foreign)
    if not readings:
        return _refuse(text, f'could not tell how the parts of "{text.strip()}" fit together')
    alike = (each for each in found.candidates if each.formula == readings[0].formula)
    top = max(alike, key=lambda candidate: candidate.promise)
    spans = top.choice.cut.spans
    # A word that names an entry is not enough: "reversing is allowed" asks for nothing.
    if not (spans and found.cuts[0].spans) and not _is_about_ending(words):
        return _refuse(text, nothing)
    if flaw := _flaw(text, words, top, domain):
        return _refuse(text, flaw)
    evidence = _evidence(found, top, readings, foreign)
    return Readings(text, _likeliest(refined) or readings, None, evidence)


def _likeliest(weights: dict[Formula, float]) -> tuple[Reading, ...]:
    ranked = heapq.nlargest(MAX_READINGS, weights.items(), key=lambda pair: pair[1])
    return tuple(Reading(*pair) for pair in ranked if pair[1] >= _LEAST_WEIGHT)


def _flaw(text: str, words: list[Word], top: Candidate, domain: Domain) -> str | None:
    """Why the best reading cannot be what the rule says."""
    spans = [with_odd_unit(words, span) for span in top.choice.cut.spans]
    entries = (meaning.entry for meaning in top.choice.meanings)
    phrases = [(words[slice(*span)], entry) for span, entry in zip(spans, entries, strict=True)]
    for span, phrase in zip(spans, phrases, strict=True):
        if cause := unconvertible(*phrase, domain):
            return f"cannot convert {_quote(text, words, span)}: {cause}"
        names = covered(words, span, phrase[1], domain)
        if not {entry.name for _, entry in phrases}.issuperset(names):
            return f"{_quote(text, words, span)} may take in {', '.join(names)}: name each one"
    if (at := borrows_unit(phrases)) is not None:
        return f"cannot convert {_quote(text, words, spans[at])}: give its unit"
    # The end of the plan is no phrase, however it is put: "when the show is over".
    clause = None if "done" in top.formula.atoms() else lost_clause(words, spans)
    if lost := clause or lost_amount(words, top.formula, domain):
        return f"could not make out {_quote(text, words, lost)}"
    if idle := unbreakable(top.formula, domain):
        return f'"{text.strip()}" was read as `{show(idle)}`, which no plan can break'
    return None


def _is_about_ending(words: list[Word]) -> bool:
    """Only that needs no phrase: "the plan has to finish", "30 seconds at most"."""
    if has_time(words):
        return True
    finish = spelling("finish").senses
    ends = [at for at, word in enumerate(words) if spelling(word.form).senses & finish]
    # "End well" asks for more than an end.
    return bool(ends) and spelling_of(words[ends[-1] + 1 :]).stems <= stems(_SOME_DAY)


def _evidence(
    found: Search, top: Candidate, readings: tuple[Reading, ...], foreign: float
) -> tuple[float, ...]:
    spans = top.choice.cut.spans
    sure = [sum(m.chance for m in found.grounded[span].meanings[:1]) for span in spans]
    stages = foreign, found.cuts[0].chance, min(sure, default=1)
    weights = readings[0].weight, sum(reading.weight for reading in readings)
    checks = top.sense, top.fullness, 1 / (1 + len(strange_words(found.words, spans)))
    return *stages, *weights, len(sure) / (len(sure) + 1), *checks


def _refuse(text: str, reason: str, foreign: float = 1.0) -> Readings:
    return Readings(text, (), reason, (foreign, *[0.0] * (len(EVIDENCE) - 1)))


def _quote(text: str, words: list[Word], span: Span) -> str:
    return f'"{text[words[span[0]].start : words[span[1] - 1].end]}"'
