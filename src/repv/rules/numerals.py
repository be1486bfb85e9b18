"""Reads a number, in digits or spelt out, with its unit, from a list of lower-case tokens."""

import math
import re
import unicodedata
from dataclasses import dataclass

from repv.rules.units import Unit, convert, named, read_unit

VULGAR = "¼½¾⅓⅔⅛"
_GROUPED = r"[1-9]\d{0,2}(?:[,'_ \u00a0\u2009\u202f]\d{3})+(?!\d)(?:\.\d+)?"
DIGITS = rf"{_GROUPED}|\d+(?:[.,]\d+)?(?:e-?\d\b)?|(?<![\w.])\.\d+"
_PI = ("pi", "π")
_DIVIDED = {"m": 100, "h": 60, "min": 60, "ft": 12}  # as in 1m20 and "5 foot 3"
# What may stand between a number and its unit.
_LINK = re.compile(r"(-|of(?! us$)|full|whole|consecutive|straight|(or )?(more|fewer|less))(?!\S)")


def _numbered(names: str, first: int, step: int = 1) -> dict[str, int]:
    return {name: first + index * step for index, name in enumerate(names.split())}


_SMALL = _numbered("zero one two three four five six seven eight nine ten eleven twelve", 0)
_SMALL |= _numbered("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 13)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10) | {"fourty": 40}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10}
TIMES = _numbered("once twice thrice", 1) | {"single": 1}
_ORDINALS = _numbered("first second third fourth fifth sixth seventh eighth ninth tenth", 1)
_ORDINALS |= {f"{name}th": value for name, value in _SMALL.items() if value > 10} | {"twelfth": 12}
_ARTICLES = ("a", "an")
BEFORE_S = {*_SMALL, *_TENS, "second", "minute", "hour", "metre", "meter", "foot"} - {"one"}
_FIRSTS = (["minute"], ["hour"], ["metre"], ["meter"])
_ONE_OF = (*_ARTICLES, "last", "final")  # before a unit: "a metre", "the last metre"
_OPENING = {*_SMALL, *_TENS, *_MULTIPLES, *_PARTS, *TIMES, *_ORDINALS, *_ONE_OF, *_PI, "point"}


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


def read_quantity(tokens: list[str], at: int) -> tuple[Number, int, int] | None:
    """The number that starts here, the index after it, and the index after its unit."""
    token = "".join(tokens[at : at + 1])
    if token.isalpha() and token not in _OPENING:
        return None
    one = token in _ONE_OF or (token == "first" and tokens[at + 1 : at + 2] in _FIRSTS)
    found = _with_pi(tokens, at) or _number(tokens, at) or ((1.0, at + 1) if one else None)
    if found is None:
        count = TIMES.get(token) or _ORDINALS.get(token)
        sure = token in ("twice", "thrice")
        return (Number(count, sure=sure), at + 1, at + 1) if count else None
    value, end = found
    if tokens[end : end + 1] == ["("] and (again := _number(tokens, end + 1)):
        repeats = again[0] == value and tokens[again[1] : again[1] + 1] == [")"]
        end = again[1] + 1 if repeats else end  # "twelve (12) miles"
    if tokens[end : end + 1] == ["k"] and read_unit(tokens, end + 1)[0]:
        value, end = value * 1000, end + 1
    if joined := re.fullmatch(r"(m|h|min)(\d\d)", "".join(tokens[end : end + 1])):
        value += int(joined[2]) / _DIVIDED[joined[1]]
        return Number(value, named(joined[1])), end + 1, end + 1
    if re.fullmatch(r":\d\d", "".join(tokens[end : end + 2])) and _is_timed(tokens, end + 2):
        value, end = value + int(tokens[end + 1]) / 60, end + 2
    link = _LINK.match(" ".join(tokens[end : end + 2]))
    unit, after = read_unit(tokens, end + (len(link[0].split()) if link else 0))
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
    else:
        value, after = _with_remainder(tokens, value, unit, end, after)
    return Number(value, unit, sure=" ".join(tokens[at:end]) not in _ONE_OF), end, after


def _with_remainder(
    tokens: list[str], value: float, unit: Unit, start: int, end: int
) -> tuple[float, int]:
    """Adds what follows the unit, which is from `start` to `end`: "1 minute 30 (seconds)"."""
    # "2 hours and 5 minutes" is one time, unless it is a range.
    joint = (
        tokens[end : end + 1] == ["and"] and _is_timed(tokens, start) and "between" not in tokens
    )
    if not (found := _number(tokens, end + joint)):
        return value, end
    rest, after = found
    small, after_small = read_unit(tokens, after)
    if small:
        extra = convert(rest, small, unit)
        return (value + extra, after_small) if extra is not None and extra < 1 else (value, end)
    parts = next((count for name, count in _DIVIDED.items() if unit == named(name)), 0)
    if joint or value % 1 or rest % 1 or rest >= parts or tokens[after : after + 1] == ["times"]:
        return value, end
    return value + rest / parts, after


def _is_timed(tokens: list[str], at: int) -> bool:
    return read_unit(tokens, at)[0] in (named("min"), named("h"))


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
    if not re.fullmatch(DIGITS, token):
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
    if first and first in VULGAR:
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
