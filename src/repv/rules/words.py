"""Splits English into words, and reads its numbers, in digits or spelt out, with their units."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from repv.rules.units import Unit, convert, named, ratio, read_unit

_PLAIN = str.maketrans("\u2018\u2019`\u201c\u201d\u2212\u2013\u2014º\u00b5\u03bc", "'''\"\"---°uu")
_VULGAR = "¼½¾⅓⅔⅛"
_GROUPED = r"[1-9]\d{0,2}(?:[,'_ \u00a0\u2009\u202f]\d{3})+(?!\d)(?:\.\d+)?"
_DIGITS = rf"{_GROUPED}|\d+(?:[.,]\d+)?(?:e-?\d\b)?|(?<![\w.])\.\d+"
_LETTER = rf"[^\W\d_²³{_VULGAR}]"
_HUMP = r"(?<=[a-z]{2})[A-Z][a-z]"  # where a name in CamelCase starts its next word
_TOKEN = re.compile(
    rf"{_DIGITS}|{_LETTER}(?:(?!{_HUMP}){_LETTER})*\d*(?:'[A-Za-z]+)?|[<>!=]=|->|(?<=\d)''|[^\s_]"
)
_SYMBOLS = {"<=": "at most", "≤": "at most", ">=": "at least", "≥": "at least", "&": "and"}
_SYMBOLS["‥"] = "to"
_MARKS = {"'": "feet", "\u2032": "feet", "''": "inches", '"': "inches", "\u2033": "inches"}
_MARKS["k"] = "thousand"
_PI = ("pi", "π")
_JOINED = {"m": 100, "h": 60}  # as in 1m20 and 1h30
_INTERVAL = re.compile(r"\[( *-?[\d.]+ *),( *-?[\d.]+ *)\]")


def _numbered(names: str, first: int, step: int = 1) -> dict[str, int]:
    return {name: first + index * step for index, name in enumerate(names.split())}


_SMALL = _numbered("zero one two three four five six seven eight nine ten eleven twelve", 0)
_SMALL |= _numbered("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10) | {"fourty": 40}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_TIMES = _numbered("once twice thrice", 1) | {"single": 1}
_ORDINALS = _numbered("first second third fourth fifth sixth seventh eighth ninth tenth", 1)
_ORDINALS |= {f"{name}th": value for name, value in _SMALL.items() if value > 10} | {"twelfth": 12}
_ARTICLES = ("a", "an")
_BEFORE_S = {*_SMALL, *_TENS, "second", "minute", "hour", "metre", "meter", "foot"} - {"one"}
_FIRSTS = (["minute"], ["hour"], ["metre"], ["meter"])
_UNIT_CUES = ("(", "[", "in")
_ONE_OF = (*_ARTICLES, "last", "final")  # before a unit: "a metre", "the last metre"


@dataclass(frozen=True, slots=True)
class Number:
    """A number is not `sure` where its words often mean something else: "one", "a second"."""

    value: float
    unit: Unit = ()
    sure: bool = True
    fraction: bool = False  # "half", "a third of": of a percentage, that is 50 or 33
    implied: Unit = ()  # for want of its own, the units that the rest of the text has
    of_range: bool = False
    excluded: bool = False  # an end that is not itself in the range


@dataclass(frozen=True, slots=True)
class Word:
    """A word, a sign or a whole number. `form` is what the networks see of it."""

    form: str
    start: int
    end: int
    number: Number | None = None


def split(text: str) -> list[Word]:
    # No replacement changes the length, so the words keep their places.
    matches = list(_TOKEN.finditer(_INTERVAL.sub(r" \1‥\2 ", text.translate(_PLAIN))))
    tokens = [_suffix(match) or _without_ending(match[0].lower()) for match in matches]
    words: list[Word] = []
    at = unit_end = 0
    while at < len(tokens):
        negative = _is_minus(matches, at) and not (words and words[-1].number)
        found = _quantity(tokens, at + negative) if at >= unit_end else None
        form, number, end = _SYMBOLS.get(tokens[at], tokens[at]), None, at + 1
        if found:
            number, end, unit_end = found
            if negative:
                number = replace(number, value=-number.value)
            if end > at + 1 or (number.sure and form not in _TIMES):
                form = _stand_in(number.value)
        words.append(Word(form, matches[at].start(), matches[end - 1].end(), number))
        at = end
    return _with_implied_units(words, tokens)


def _suffix(match: re.Match[str]) -> str | None:
    """The word for a mark on a number, as in 2k or 5' 3", unless it closes a quotation."""
    if match[0] not in _MARKS:
        return None
    before = match.string[: match.start()]
    opened = match[0] != "k" and re.search(rf"(?<!\w){match[0]}[^{match[0]}]*$", before)
    return _MARKS[match[0]] if before[-1:].isnumeric() and not opened else None


def _without_ending(token: str) -> str:
    """The number or the unit in "twenty's plenty" and "an hour's charge"."""
    bare = token.removesuffix("'s")
    return bare if bare in _BEFORE_S else token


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
    return touches_next and not re.search(r"([^\W_]|\+/?)$", sign.string[: sign.start()])


def _quantity(tokens: list[str], at: int) -> tuple[Number, int, int] | None:
    """The number that starts here, the index after it, and the index after its unit."""
    token = "".join(tokens[at : at + 1])
    one = token in _ONE_OF or (token == "first" and tokens[at + 1 : at + 2] in _FIRSTS)
    found = _with_pi(tokens, at) or _number(tokens, at) or ((1.0, at + 1) if one else None)
    if found is None:
        count = _TIMES.get(token) or _ORDINALS.get(token)
        sure = token in ("twice", "thrice")
        return (Number(count, sure=sure), at + 1, at + 1) if count else None
    value, end = found
    if tokens[end : end + 1] == ["("] and (again := _number(tokens, end + 1)):
        repeats = again[0] == value and tokens[again[1] : again[1] + 1] == [")"]
        end = again[1] + 1 if repeats else end  # "twelve (12) miles"
    if tokens[end : end + 1] == ["k"] and read_unit(tokens, end + 1)[0]:
        value, end = value * 1000, end + 1
    if joined := re.fullmatch(r"([mh])(\d\d)", "".join(tokens[end : end + 1])):
        value += int(joined[2]) / _JOINED[joined[1]]
        return Number(value, named(joined[1])), end + 1, end + 1
    link = "".join(tokens[end : end + 1]) in ("-", "of", "full", "whole", "more")
    unit, after = read_unit(tokens, end + link)
    if not unit and not set(_PI).isdisjoint(tokens[at:end]):
        return Number(value, implied=named("rad") + read_unit(["rad", "/", "s"], 0)[0]), end, end
    if not unit:
        if end == at + 1 and token in _ONE_OF:
            return None
        sure = tokens[at:end] not in (["one"], ["half"])
        return Number(value, sure=sure, fraction=bool(_fraction(tokens, at))), end, end
    if tokens[after : after + 3] == ["and", "a", "half"]:
        value, after = value + 0.5, after + 3
        unit = read_unit(tokens[end : after - 3] + tokens[after:], 0)[0] or unit
    elif (rest := _number(tokens, after)) and (small := read_unit(tokens, rest[1]))[0]:
        extra = convert(rest[0], small[0], unit)  # "1 minute 30 seconds"
        if extra is not None and extra < 1:
            value, after = value + extra, small[1]
    return Number(value, unit, sure=" ".join(tokens[at:end]) not in _ONE_OF), end, after


def _with_pi(tokens: list[str], at: int) -> tuple[float, int] | None:
    """Such as π, 2*pi, 3π/4, "half pi" and "pi over six"."""
    if set(_PI).isdisjoint(tokens[at : at + 5]):
        return None
    value, end = _number(tokens, at) or (1, at)
    end += end > at and "".join(tokens[end : end + 1]) in ("*", "\u00d7", "·", "times")
    if "".join(tokens[end : end + 1]) not in _PI or tokens[at - 1 : at] == ["raspberry"]:
        return None
    divided = "".join(tokens[end + 1 : end + 2]) in ("/", "over", "by")
    divisor, after = (divided and _number(tokens, end + 2)) or (1, end + 1)
    return (value * math.pi / divisor, after) if divisor else None


def _number(tokens: list[str], at: int) -> tuple[float, int] | None:
    if fraction := _fraction(tokens, at):
        value, end = fraction
        multiple = _MULTIPLES.get("".join(tokens[end : end + 1]))  # "half a dozen"
        return (value * multiple, end + 1) if multiple else fraction
    whole = _digits(tokens, at) or _spelt(tokens, at)
    if whole is None:
        return None
    value, end = whole
    joined = end + (tokens[end : end + 1] == ["and"])
    if (fraction := _fraction(tokens, joined)) and fraction[0] < 1:
        return value + fraction[0], fraction[1]
    return whole


def _digits(tokens: list[str], at: int) -> tuple[float, int] | None:
    token = "".join(tokens[at : at + 1])
    if not re.fullmatch(_DIGITS, token):
        return None
    grouped = re.fullmatch(_GROUPED, token)
    value = float(re.sub(r"[^\d.]", "", token) if grouped else token.replace(",", "."))
    multiple = _MULTIPLES.get("".join(tokens[at + 1 : at + 2]))
    return (value * multiple, at + 2) if multiple else (value, at + 1)


def _spelt(tokens: list[str], at: int) -> tuple[float, int] | None:
    if tokens[at : at + 2] in (["a", "couple"], ["a", "pair"]):
        return 2, at + 2 + (tokens[at + 2 : at + 3] == ["of"])
    thousands, group, end = 0, 0, at
    room = 100  # what is added next has to be less than this
    for index in range(at, len(tokens)):
        token = tokens[index]
        value = _SMALL.get(token, _TENS.get(token))
        if value is not None and value < room:
            group, room = group + value, 10 if token in _TENS else 0
        elif token in _MULTIPLES:
            group, room = (group or 1) * _MULTIPLES[token], 100
            if group >= 1000 and token != "hundred":
                thousands, group = thousands + group, 0
        elif (token == "a" and index == at) or (
            index == end > at and (token == "-" or (token == "and" and room == 100))
        ):
            continue
        else:
            break
        if tokens[at] == "a" and end == at and token not in _MULTIPLES:
            return None
        end = index + 1
    decimals = ""
    if tokens[end : end + 1] == ["point"]:
        for token in tokens[end + 1 :]:
            if _SMALL.get(token, 10) > 9:
                break
            decimals += str(_SMALL[token])
    if decimals:
        return float(f"{thousands + group}.{decimals}"), end + 1 + len(decimals)
    return (thousands + group, end) if end > at else None


def _fraction(tokens: list[str], at: int) -> tuple[float, int] | None:
    """A fraction such as ½, 3/4 or "three quarters of an", with what leads up to its unit."""
    first, second, third = (tokens[at : at + 3] + [""] * 3)[:3]
    count = 1 if first == "a" else _SMALL.get(first)
    part, end = (third, at + 3) if second == "-" else (second, at + 2)
    if first and first in _VULGAR:
        value, end = unicodedata.numeric(first), at + 1
    elif first.isdecimal() and second == "/" and third.isdecimal() and float(third):
        value, end = float(first) / float(third), at + 3
    elif first in ("half", "quarter"):
        value, end = 1 / _PARTS[first], at + 1
    elif count and part.removesuffix("s") in _PARTS:
        value = count / _PARTS[part.removesuffix("s")]
        noun = "".join(tokens[end : end + 1]).replace("of", "").isalpha()
        if first == "a" and part not in ("half", "quarter") and noun:
            return None  # "a third time"
    else:
        return None
    lead = end + (tokens[end : end + 1] == ["of"])
    return value, (lead + 1 if "".join(tokens[lead : lead + 1]) in _ARTICLES else end)
