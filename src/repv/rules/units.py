"""Units of measure as people write them: "km/h", "miles an hour", "metres per second squared"."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Written out by pint when the reader is built, since pint itself takes a third of a second to load.
TABLE = Path(__file__).parent / "weights" / "units.json"

_PER = frozenset({"/", "per"})
_EACH = frozenset({"a", "an", "each", "every"})
_RATES = _PER | _EACH
_POWERS_BEFORE = {"square": 2, "sq": 2, "cubic": 3}
_POWERS_AFTER = {("squared",): 2, ("²",): 2, ("^", "2"): 2, ("³",): 3, ("^", "3"): 3}
_ALSO_WORDS = frozenset({"a", "in"})  # units only if no noun follows
_NO_NOUNS = frozenset({"when", "while", "if", "unless", "until", "or", "and", "but", "at", "off"})
_NO_NOUNS |= {"whenever", "during", "before", "after", "from", "of", "above", "below", "for", "on"}


@dataclass(frozen=True, slots=True)
class Scale:
    """`x` on this scale is `x * factor + offset` in base units, whose powers are `dimension`."""

    factor: float
    offset: float
    dimension: tuple[int, ...]

    def power(self, exponent: int) -> "Scale":
        return Scale(self.factor**exponent, 0, tuple(d * exponent for d in self.dimension))

    def per(self, other: "Scale") -> "Scale":
        powers = tuple(a - b for a, b in zip(self.dimension, other.dimension, strict=True))
        return Scale(self.factor / other.factor, 0, powers)


# Every scale that a name may stand for: "degrees" measure angles and temperatures.
Unit = tuple[Scale, ...]


@cache
def _table() -> dict[str, Unit]:
    rows = json.loads(TABLE.read_text(encoding="utf-8"))
    return {
        name: tuple(Scale(factor, offset, tuple(powers)) for factor, offset, powers in scales)
        for name, scales in rows.items()
    }


def named(name: str) -> Unit:
    return _table()[name]


def seconds(value: float, unit: Unit) -> float | None:
    return convert(value, unit, named("s"))


def ratio() -> Unit:
    """The unit in which 1 is the whole of something."""
    return (Scale(1, 0, named("%")[0].dimension),)


def is_standard(unit: Unit) -> bool:
    """Whether it is a percentage or a plain SI unit, as a quantity with no stated unit would be."""
    mass = named("kg")[0].dimension.index(1)  # the table counts in grams
    plain = all(each.factor == 1000 ** each.dimension[mass] for each in unit)
    return unit == named("%") or (plain and unit != named("kelvin"))


def convert(value: float, source: Unit, target: Unit) -> float | None:
    """The value in the target unit, or None if the two measure different things."""
    if set(source) & set(target):
        return value
    for old in source:
        for new in target:
            if old.dimension == new.dimension:
                return float(f"{(value * old.factor + old.offset - new.offset) / new.factor:.12g}")
    return None


def read_unit(words: Sequence[str], at: int) -> tuple[Unit, int]:
    """The unit that starts at this word and the index after it, or no scales and `at`."""
    unit, end = _simple_unit(words, at)
    if unit and words[end : end + 1] == ["of"] and "".join(words[end + 2 : end + 3]) in _RATES:
        end += 2  # "litres of water a second"
    while unit and end < len(words) and words[end] in _RATES:
        divisor, after = _simple_unit(words, end + 1)
        if not divisor or (words[end] in _EACH and seconds(1, divisor) is None):
            break
        unit, end = tuple(scale.per(divisor[0]) for scale in unit), after
    noun = "".join(words[end : end + 1])
    if end == at + 1 and words[at] in _ALSO_WORDS and noun.isalpha() and noun not in _NO_NOUNS:
        return (), at
    return unit, end


def _simple_unit(words: Sequence[str], at: int) -> tuple[Unit, int]:
    exponent = _POWERS_BEFORE.get("".join(words[at : at + 1]), 1)
    start = at + (exponent > 1)
    for end in range(min(start + 3, len(words)), start, -1):
        if unit := _table().get(" ".join(words[start:end])):
            for suffix, power in _POWERS_AFTER.items():
                if tuple(words[end : end + len(suffix)]) == suffix:
                    exponent, end = power, end + len(suffix)
            return (unit if exponent == 1 else tuple(s.power(exponent) for s in unit)), end
    return (), at
