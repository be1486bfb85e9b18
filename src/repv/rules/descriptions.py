"""Facts that a domain file gives only in the English of an `about`: units, strings and signs."""

import re
from dataclasses import replace

from repv.rules.units import Unit, read_unit
from repv.rules.words import split

_QUOTED = re.compile(r"""(?<!\w)['"`]([^'"`]{1,30})['"`](?!\w)""")
_LISTED = re.compile(r"(?::|\(|\bsuch as|\be\.g\.,?|\bone of:?|\blike)\s*([^:().;]+)")
# "Set down a beacon, a probe or a flag": three or more short items that end the description.
_TRAILING = re.compile(r"((?:(?<=\ba )|(?<=\ban )|(?<=\bthe ))\w+ \w+,[^:().;]+|\w+,[^:().;]+)\.?$")
_SEPARATOR = re.compile(r",\s*(?:or\s+|and\s+)?|\s+or\s+|\s*[/|]\s*")
_SIGNS = {
    1: re.compile(r"\bpositive\b(?: is| means| values?)?|\bplus\b|\+|> ?0|above (?:zero|0)"),
    -1: re.compile(r"\bnegative\b(?: is| means| values?)?|\bminus\b|< ?0|below (?:zero|0)"),
}
_DIRECTIONS = {"left": "right", "up": "down", "north": "south", "east": "west", "ahead": "astern"}
_DIRECTIONS |= {"forward": "backward", "port": "starboard", "clockwise": "counter-clockwise"}
_DIRECTIONS |= {other: one for one, other in _DIRECTIONS.items()} | {"anticlockwise": "clockwise"}
_DIRECTION = re.compile(rf"(?<![\w-])({'|'.join(_DIRECTIONS)})(?=(?:ward)?s?\b)")
_SCALE = re.compile(
    r"(?<![\d.])(?:0|-1)(?:\.0)?(?: ?\([^)]*\))? ?(?:to|-|\u2013|\.\.|and) ?(\d+(?:\.0)?)(?!\.?\d)"
)
_FACTORS = {"ten": 10, "hundred": 100, "thousand": 1e3, "million": 1e6}
_FACTORS |= {f"{name}th": 1 / factor for name, factor in _FACTORS.items()}
_MULTIPLE = re.compile(
    rf"\b(?P<factor>{'|'.join(_FACTORS)})s of (?:an? )?"
    r"|(?:\bunits of|\bmultiples of|(?<!\w)[x\u00d7]) ?(?P<step>\d*\.?\d+) ?"
    r"|\bin (?P<each>\d*\.?\d+)[ -]?(?=\S+ units\b)"
)


def unit_of(declared: str | None, name: str, about: str) -> Unit:
    """The declared unit, or else the one that the description or the name's last word gives."""
    if declared:
        return _multiple(f"units of {declared}") or read_unit(_spelling(declared), 0)[0]
    if unit := _multiple(about):
        return unit
    words = _spelling(about)
    found = [(at, *read_unit(words, at)) for at in range(len(words))]
    units = [unit for at, unit, _ in found if unit and at and words[at - 1] in ("in", "(", ",")]
    units += [unit for at, unit, end in found if unit and end > at + 1]
    units += [unit for at, unit, _ in found if unit and _is_plainly_unit(words, at)]
    units.append(read_unit(_spelling(name)[1:][-1:], 0)[0])
    return units[0]


def _multiple(text: str) -> Unit:
    """A unit that is so many of another: "in hundreds of feet", "in units of 5 cm"."""
    found = _MULTIPLE.search(text.lower())
    if not found:
        return ()
    factor = _FACTORS.get(found["factor"]) or float(found["step"] or found["each"])
    unit = read_unit(_spelling(text[found.end() :]), 0)[0]
    return tuple(replace(scale, factor=scale.factor * factor) for scale in unit if factor)


def _is_plainly_unit(words: list[str], at: int) -> bool:
    """Short names of units are often other words, as in "axis C" and "under the feet"."""
    before = "".join(words[at - 1 : at])
    if before in ("the", "its") or before.endswith("'s"):
        return words[at].endswith("s") and words[at + 1 : at + 2] == ["of"]  # "the litres of fuel"
    letter = len(words[at]) == 1 and words[at].isalpha()
    if (letter or words[at] in ("us", "uv")) and not before[:1].isdigit():
        return False
    return words[at].endswith(("s", "%", "percent")) or words[at + 1 :] in ([], ["."])


def _spelling(text: str) -> list[str]:
    return [text[w.start : w.end].lower() if w.number else w.form for w in split(text)]


def _list_in(about: str) -> tuple[list[str], int]:
    """The items that a description lists, and where the list starts."""
    for pattern, fewest in ((_LISTED, 2), (_TRAILING, 3)):
        if listed := pattern.search(about):
            items = [re.sub(r"^(an?|the) ", "", x) for x in _SEPARATOR.split(listed[1].strip())]
            if len(items) >= fewest and all(len(item.split()) <= 3 for item in items):
                return items, listed.start()
    return [], len(about)


def mentioned(about: str) -> list[str]:
    """The strings that a description quotes or lists."""
    return _QUOTED.findall(about) or _list_in(about)[0]


def without(about: str, values: list[str]) -> str:
    """The description up to where it starts to list these strings."""
    items, start = _list_in(about)
    return about[:start] if start > 3 and any(x.strip("'\"`") in values for x in items) else about


def full_scale(text: str) -> float | None:
    """The top of a scale that a description gives, as in "0 to 1" and "(0-255)"."""
    if re.search(r"\b(ratio|fraction)$|\bfraction of\b", text.lower()):
        return 1
    found = _SCALE.search(text)
    return float(found[1]) if found else None


def is_signed(about: str) -> bool:
    return "signed" in about or any(sign.search(about.lower()) for sign in _SIGNS.values())


def directions(about: str) -> dict[int, list[str]]:
    """What a description says of a quantity when it is positive (1) and negative (-1)."""
    head, *_ = clauses = re.split(r"[;,:()]|\. | and ", about.lower())
    said = {
        side: [sign.sub("", clause).strip() for clause in clauses if sign.search(clause)]
        for side, sign in _SIGNS.items()
    }
    if not said[1] and (said[-1] or re.search(r"speed|veloc|rate", head)):
        said[1] = [head]
    if not said[-1]:
        turned = (_DIRECTION.sub(lambda word: _DIRECTIONS[word[1]], text) for text in said[1])
        said[-1] = [text for text in turned if text not in said[1]]
    return said
