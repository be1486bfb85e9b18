"""Why a phrase's number cannot be put in the domain's terms. Taken as it is, it would be wrong."""

import re
from collections.abc import Sequence
from itertools import takewhile

from repv.domain import Domain
from repv.rules.clues import stems
from repv.rules.entries import Entry, Shape
from repv.rules.intervals import numbers_in, outline_of
from repv.rules.units import is_standard
from repv.rules.words import Word

_ARITHMETIC = re.compile(r"# (([x*\u00d7^/+]|times|plus|of|% of|percent of) )?#(?! /)")
_PLURAL = re.compile(r"(?!.*(ward|way|top))[a-z]{2,}[^sui]s")


def unconvertible(phrase: Sequence[Word], entry: Entry, domain: Domain) -> str | None:
    numbers = numbers_in(phrase)
    if not numbers or entry.shape not in (Shape.NUMBER, Shape.NUMBERED):
        return None
    if not entry.unit and not all(is_standard(n.unit) for n in numbers if n.sure and n.value):
        return f"`{entry.name}` has no known `unit` in {domain.name}"
    if not numbers[0].of_range and _is_arithmetic(phrase):
        return "give one number, with no arithmetic"
    if entry.unit and numbers[0].sure and not numbers[0].unit and _has_odd_unit(phrase, entry):
        return "give the number in a standard unit"
    return None


def _is_arithmetic(phrase: Sequence[Word]) -> bool:
    """As in "half of 10" and "5 x 2", but not "the first 50 m", "10 a minute" or "8 1/s"."""
    plain = [w for w in phrase if not w.number or w.number.sure or w.number.fraction]
    return bool(_ARITHMETIC.search(outline_of(plain)))


def _has_odd_unit(phrase: Sequence[Word], entry: Entry) -> bool:
    """As in "3 storeys" and "2 car lengths"."""
    last = max(at for at, word in enumerate(phrase) if word.number)
    after = takewhile(stems, (word.form for word in phrase[last + 1 : last + 3]))
    return any(_PLURAL.fullmatch(x) and not stems(x) <= stems(entry.text) for x in after)
