"""The numbers of a phrase, which may be the two ends of a range."""

import re
from collections.abc import Sequence
from dataclasses import replace

from repv.rules.numerals import Number
from repv.rules.units import convert, named
from repv.rules.words import Word

_ENDS = re.compile(r"# (to|-|and) #|between # .*and #|from # .*to #")
_CHAIN = re.compile(r"# (?:\S+ ){0,3}(<|at most) .*(<|at most) #")
_SPREAD_AFTER = re.compile(r"# .*(±|\+ (/ )?-|plus or minus|give or take) #")
_SPREAD_BEFORE = re.compile(r"(within|than) (± )?# .*(of|from) #")


def numbers_in(words: Sequence[Word]) -> tuple[Number, ...]:
    """The one most likely to be the phrase's bound comes first."""
    found = [word.number for word in words if word.number]
    if len(found) == 2:
        found = _ends(found[0], found[1], outline_of(words)) or found
    return tuple(sorted(found, key=lambda number: (not number.sure, not number.unit)))


def outline_of(words: Sequence[Word]) -> str:
    return " ".join("#" if word.number else word.form for word in words)


def _ends(first: Number, second: Number, outline: str) -> list[Number] | None:
    if _SPREAD_AFTER.search(outline):
        return _around(first, second)
    if _SPREAD_BEFORE.search(outline):
        return _around(second, first)
    if chain := _CHAIN.search(outline):
        signs = zip((first, second), chain.groups(), strict=True)
        return [replace(end, of_range=True, excluded=sign == "<") for end, sign in signs]
    if _ENDS.search(outline):
        strict = bool(re.search("strictly|exclusive", outline))
        return [replace(end, of_range=True, excluded=strict) for end in (first, second)]
    return None


def _around(centre: Number, spread: Number) -> list[Number] | None:
    width, unit = abs(spread.value), centre.unit or spread.unit
    if centre.unit and spread.unit:
        # A difference of temperatures is not converted as a temperature is.
        zero, far = (convert(value, spread.unit, unit) for value in (0, width))
        if zero is not None and far is not None:
            width = far - zero
        elif spread.unit == named("%"):
            width *= abs(centre.value) / 100
        else:
            return None
    ends = (round(centre.value + side * width, 10) for side in (-1, 1))
    return [replace(centre, value=end, unit=unit, of_range=True) for end in ends]
