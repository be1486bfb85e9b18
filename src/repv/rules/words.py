"""Splits English into words, of which a number is one, however it is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from repv.rules.numerals import BEFORE_S, DIGITS, TIMES, VULGAR, Number, read_quantity
from repv.rules.typography import plainly
from repv.rules.units import ratio, read_unit

_LETTER = rf"[^\W\d_²³{VULGAR}]"
_HUMP = r"(?<=[a-z]{2})[A-Z][a-z]"  # where a name in CamelCase starts its next word
_TOKEN = re.compile(
    rf"{DIGITS}|{_LETTER}(?:(?!{_HUMP}){_LETTER})*\d*(?:'[A-Za-z]+)?|[<>!=]=|->|(?<=\d)''|[^\s_]"
)
_SYMBOLS = {"<=": "at most", "≤": "at most", ">=": "at least", "≥": "at least", "&": "and"}
_SYMBOLS["‥"] = "to"
_MARKS = {"'": "feet", "\u2032": "feet", "''": "inches", '"': "inches", "\u2033": "inches"}
_MARKS["k"] = "thousand"
_CASED = {"mW": "milliwatt", "MW": "megawatt", "mN": "millinewton", "MN": "meganewton"}
_DEPTH = re.compile(r"(least|most|(more|less) than)$")  # "at least 5 below zero" is at most -5
_COMPARING = frozenset({"than", "below", "above", "under", "over", "exceed", "exceeds"})
_UNIT_CUES = ("(", "[", "in")


@dataclass(frozen=True, slots=True)
class Word:
    """A word, a sign or a whole number. `form` is what the networks see of it."""

    form: str
    start: int
    end: int
    number: Number | None = None


def split(text: str) -> list[Word]:
    matches = list(_TOKEN.finditer(plainly(text)))
    tokens = [_suffix(each) or _CASED.get(each[0]) or _without_ending(each[0]) for each in matches]
    words: list[Word] = []
    at = unit_end = 0
    while at < len(tokens):
        negative = _is_minus(matches, at) and not (words and words[-1].number)
        found = read_quantity(tokens, at + negative) if at >= unit_end else None
        form, number, end = _SYMBOLS.get(tokens[at], tokens[at]), None, at + 1
        if found:
            number, end, unit_end = found
            if (below := _below_zero(tokens, at, unit_end)) or negative:
                del tokens[unit_end : unit_end + below], matches[unit_end : unit_end + below]
                number = replace(number, value=-number.value)
            if end > at + 1 or (number.sure and form not in TIMES):
                form = _stand_in(number.value)
        words.append(Word(form, matches[at].start(), matches[end - 1].end(), number))
        at = end
    return _with_implied_units(words, tokens)


def _below_zero(tokens: list[str], start: int, end: int) -> int:
    """How many words after a number say that it is negative: "colder than 15 below (zero)"."""
    if tokens[end : end + 1] != ["below"] or _DEPTH.search(" ".join(tokens[:start][-2:])):
        return 0
    after = "".join(tokens[end + 1 : end + 2])
    compared = not _COMPARING.isdisjoint(tokens[:start][-1:])
    return 2 if after in ("zero", "0") else compared and after in ".,;"


def _suffix(match: re.Match[str]) -> str | None:
    """The word for a mark on a number, as in 2k or 5' 3", unless it closes a quotation."""
    mark = match[0]
    if mark not in _MARKS or not (before := _before(match))[-1:].isnumeric():
        return None
    opened = mark != "k" and re.search(rf"(?<!\w){mark}[^{mark}]*$", before)
    return None if opened else _MARKS[mark]


def _before(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 200, 0) : match.start()]


def _without_ending(token: str) -> str:
    """The number or the unit in "twenty's plenty" and "an hour's charge"."""
    bare = token.lower().removesuffix("'s")
    return bare if bare in BEFORE_S else token.lower()


def _with_implied_units(words: list[Word], tokens: list[str]) -> list[Word]:
    """As in "speed limit (km/h): 35", and in "5 mph in reverse and 20 forwards"."""
    bare = [word.number and not (word.number.unit or word.number.implied) for word in words]
    if not any(bare):
        return words
    apart = (read_unit(tokens, at + 1)[0] for at, token in enumerate(tokens) if token in _UNIT_CUES)
    given = (word.number.unit for word in words if word.number and word.number.sure)
    shares = ratio()[0].dimension
    units = tuple(scale for unit in (*apart, *given) for scale in unit if scale.dimension != shares)
    return [
        replace(word, number=replace(word.number, implied=units)) if word.number and lacks else word
        for word, lacks in zip(words, bare, strict=True)
    ]


def _stand_in(value: float) -> str:
    """The size of a number says little about a rule's shape, so most numbers look alike."""
    if value < 0:
        return "minus 5"
    return str(int(value)) if value in (0, 1, 2, 3) else "5"


def _is_minus(matches: Sequence[re.Match[str]], at: int) -> bool:
    sign = matches[at]
    if sign[0] != "-":
        return sign[0].lower() in ("minus", "negative") and matches[at - 1][0].lower() != "or"
    touches_next = at + 1 < len(matches) and matches[at + 1].start() == sign.end()
    if at and matches[at - 1][0].lower() in _COMPARING and matches[at - 1].end() < sign.start():
        return True
    return touches_next and not re.search(r"([^\W_]|\+/?)$", _before(sign))
