"""Numbers of a rule that cannot be put in the domain's terms, or that a reading has lost."""

import re
from collections.abc import Sequence
from itertools import takewhile

from repv.domain import Domain, command_of
from repv.ltl import Formula, Op
from repv.rules.clues import comparator, stem, stems
from repv.rules.entries import Entry, Shape, Subject
from repv.rules.intervals import numbers_in, outline_of
from repv.rules.literals import amounts
from repv.rules.phrases import Span
from repv.rules.proofreading import is_word
from repv.rules.units import convert, is_standard, seconds
from repv.rules.words import Word

_ARITHMETIC = re.compile(r"# (([x*\u00d7^/+]|times|plus|of|% of|percent of) )?#(?! /)")
_OFFSET = re.compile(r"# ((?!or|and|but|,)\S+ )?(below|above) #")
_RANKED = re.compile(
    r"@ (or|and) (worse|above|below|up|more|less|beyond|(?!other|under|later)\w+er)$"
    r"|\b(is|are|gets?|goes) (above|below|over|at least|at most) @$"
    r"|\b(worse|(?!other|rather)\w+er) than @$"
)
_TOTAL = re.compile(r"in total|in all\b(?! \w)|altogether|cumulative(ly)?|combined")
_PLURAL = re.compile(r"(?!.*(ward|way|top))[a-z]{2,}[^sui]s")


def unconvertible(phrase: Sequence[Word], entry: Entry, domain: Domain) -> str | None:
    if entry.shape is Shape.NAMED:
        ranked = _RANKED.search(outline_of(phrase).replace(entry.value.lower(), "@"))
        return f"{domain.name} gives these values no order, so name each one" if ranked else None
    numbers = numbers_in(phrase)
    if not numbers or entry.shape not in (Shape.NUMBER, Shape.NUMBERED):
        return None
    if entry.shape is Shape.NUMBERED and entry.subject is Subject.COMMAND and comparator(phrase):
        return f"`{entry.name}` puts its argument in no state variable, so it cannot be bounded"
    if not entry.unit and not all(is_standard(n.unit) for n in numbers if n.sure and n.value):
        return f"`{entry.name}` has no known `unit` in {domain.name}"
    if not numbers[0].of_range and _is_arithmetic(phrase):
        return "give one number, with no arithmetic"
    if not numbers[0].sure or (numbers[0].unit and not numbers[0].unit[1:]):
        return None
    if entry.unit and not numbers[0].unit and _has_odd_unit(phrase, entry):
        return "give the number in a standard unit"
    beyond = any(abs(x) > max(-entry.low, entry.top) for x in amounts(numbers, entry) or ())
    if beyond and entry.subject is Subject.WORLD:
        return f"`{entry.name}` is always from {entry.low:g} to {entry.top:g}, so give the unit"
    return None


def _is_arithmetic(phrase: Sequence[Word]) -> bool:
    """As in "half of 10" and "2 m below 9 m", but not "the first 50 m" or "pump 2 is above 9"."""
    plain = [w for w in phrase if not w.number or w.number.sure or w.number.fraction]
    outline, numbers = outline_of(plain), [word.number for word in plain if word.number]
    offset = _OFFSET.search(outline) and (numbers[0].unit or not numbers[-1].value)
    return bool(offset or _ARITHMETIC.search(outline))


def _has_odd_unit(phrase: Sequence[Word], entry: Entry) -> bool:
    """As in "3 storeys" and "2 car lengths"."""
    last = max(at for at, word in enumerate(phrase) if word.number)
    after = takewhile(stems, (word.form for word in phrase[last + 1 : last + 3]))
    odd = (x for x in after if _PLURAL.fullmatch(x) or (len(x) < 5 and not is_word(x)))
    return any(not stems(x) <= stems(entry.text) for x in odd)


def with_odd_unit(words: Sequence[Word], span: Span) -> Span:
    """The tagger may end a phrase at its number, where it does not know the unit."""
    start, end = span
    after = "".join(word.form for word in words[end : end + 1])
    return start, end + bool(words[end - 1].number and after.isalpha() and not is_word(after))


def borrows_unit(phrases: Sequence[tuple[Sequence[Word], Entry]]) -> int | None:
    """Which phrase's bare number took the unit given for a quantity that is measured otherwise."""
    firsts = [(numbers_in(words)[:1], entry) for words, entry in phrases]
    for at, (bare, entry) in enumerate(firsts):
        if bare and not bare[0].unit and amounts(bare, entry) != [bare[0].value]:
            lenders = [e for n, e in firsts if n and convert(1, n[0].unit, entry.unit) is not None]
            if lenders and all(lender.unit != entry.unit for lender in lenders):
                return at
    return None


def lost_amount(words: Sequence[Word], formula: Formula, domain: Domain) -> Span | None:
    """A count that the formula lacks, a total of times, or a period read as a deadline."""
    parts = list(formula.walk())
    atoms = [part.text.replace("!=", "==") for part in parts if part.op is Op.ATOM]
    counts = len(set(atoms)) < len(atoms) or any(re.search(r"\d", text) for text in atoms)
    named = stems(" ".join(text for text in atoms if command_of(text, domain)))
    recurs = formula.op is not Op.EVENTUALLY and any(map(_is_deadline, parts))
    for at, word in enumerate(words):
        if word.form == "every" and not recurs and has_time(words[at + 1 : at + 2]):
            return at, min(at + 3, len(words))
        after = " ".join(each.form for each in words[at + 1 : at + 5])
        if word.number and word.number.sure and word.number.value > 1:
            repeated = word.form in ("twice", "thrice") or after.startswith("times")
            noun = "".join(after.split()[:1])
            plural = not word.number.unit and noun.endswith("s") and stem(noun) in named
            if (repeated or plural) and not counts:
                return at, at + 1 + (noun == "times" or plural)
            total = seconds(1, word.number.unit) and _TOTAL.search(after)
            if total and any(part.window and set(part.atoms()) != {"done"} for part in parts):
                return at, at + 1 + len(after[: total.end()].split())
    return None


def has_time(words: Sequence[Word]) -> bool:
    return any(word.number and seconds(1, word.number.unit) for word in words)


def _is_deadline(formula: Formula) -> bool:
    return formula.op is Op.EVENTUALLY and formula.window is not None
