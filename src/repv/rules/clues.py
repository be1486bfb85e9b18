"""How far two texts are alike in spelling and by a thesaurus."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise, takewhile
from pathlib import Path

from repv.rules.words import Word, split

_ARTICLES = ("a", "an", "the", "its", "your")
_UNDOING = re.compile(r"^(un(?!der|til|it)|dis(?!t|p|c[ah]))(?=\w{3})")


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    word = word.removesuffix("'s")
    for suffix in ("ing", "ed", "es", "s", "e"):
        if word.endswith(suffix) and len(word) >= len(suffix) + 3:
            word = word.removesuffix(suffix)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


_FUNCTION_STEMS = frozenset(
    map(
        stem,
        """is are be been being was it this that these there to of in at by for with and or as has
        have having you you're you've any some whether if must shall should will all get do does
        """.split(),  # noqa: SIM905
    )
)


def stems(text: str) -> frozenset[str]:
    return spelling(text).stems


def says_something(form: str) -> bool:
    """Whether a word has any `stems`."""
    return form[0].isalpha() and form not in _ARTICLES and stem(form) not in _FUNCTION_STEMS


@cache
def _thesaurus() -> dict[str, frozenset[int]]:
    """For a stem, or two joined by `_`: the numbers of its lines, negative after the bar."""
    senses: dict[str, set[int]] = defaultdict(set)
    lines = (Path(__file__).parent / "thesaurus.txt").read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines, 1):
        for sign, side in zip((1, -1), line.partition("#")[0].split("|"), strict=False):
            for entry in side.split():
                senses["_".join(map(stem, entry.split("_")))].add(sign * number)
    return {entry: frozenset(numbers) for entry, numbers in senses.items()}


@dataclass(frozen=True, slots=True)
class Spelling:
    """`topics` has, for each stem, the stem less any "un" and its lines of the thesaurus."""

    stems: frozenset[str]
    trigrams: frozenset[str]
    topics: tuple[frozenset[int | str], ...]
    senses: frozenset[int | str]
    opposites: frozenset[int | str]
    denied: bool

    def within(self, other: "Spelling") -> float:
        """The share of these trigrams that the other text has too."""
        return len(self.trigrams & other.trigrams) / (len(self.trigrams) or 1)

    def touches(self, other: "Spelling") -> bool:
        """Whether the other text has a word that is like one of these, or opposite to it."""
        return any(ours & theirs for ours in self.topics for theirs in other.topics)


@lru_cache(maxsize=8192)
def spelling(text: str) -> Spelling:
    return spelling_of(split(text))


def spelling_of(words: Sequence[Word]) -> Spelling:
    return _spell(" ".join(word.form for word in words))


@lru_cache(maxsize=8192)
def _spell(forms: str) -> Spelling:
    words = [stem(form) for form in forms.split() if form[0].isalpha() and form not in _ARTICLES]
    thesaurus = _thesaurus()
    pairs = [None, *map(thesaurus.get, map("_".join, pairwise(words))), None]
    senses: dict[str, frozenset[int]] = {}
    for at, word in enumerate(words):
        phrasal = pairs[at] or pairs[at + 1]
        if phrasal or word not in _FUNCTION_STEMS:
            senses[word] = phrasal or thesaurus.get(word, frozenset())
    stems = frozenset(senses) - _FUNCTION_STEMS
    trigrams = frozenset[str]().union(*map(_trigrams, stems))
    bare = {word: _UNDOING.sub("", word) for word in senses}
    topics = tuple(frozenset[int | str]({bare[w], *map(abs, senses[w])}) for w in senses)
    numbers = frozenset().union(*senses.values())
    numbers -= {-number for number in numbers}
    opposites = {bare[word] if bare[word] != word else f"un{word}" for word in stems}
    return Spelling(
        stems,
        trigrams,
        topics,
        numbers | {word if bare[word] == word else f"un{bare[word]}" for word in stems},
        frozenset[int | str]({*opposites, *(-number for number in numbers)}) - stems,
        len(_DENIAL.findall(forms)) % 2 == 1,
    )


@lru_cache(maxsize=8192)
def _trigrams(word: str) -> frozenset[str]:
    return frozenset(f"<{word}>"[at : at + 3] for at in range(len(word)))


_LESS = "less|fewer|under|below|beneath|lower|slower|closer|nearer|shorter|smaller|lighter|short"
_LESS += "|colder|cooler|shallower|weaker|narrower|thinner|quieter|softer|dimmer|drier|gentler|<"
_MORE = (
    r"more|over(?! the)|above|exceed\w*|excess|beyond|past|top(?:s|ping)?(?= \d)|\w+er(?= than)|>"
)
COMPARATORS = ("<=", ">", ">=", "<")
_WORDINGS = {
    ">=": rf"\bor (more|over|above|(?!{_LESS})\w+er|up)\b|at (the )?(very )?least|minimum|\bmin \d",
    "<=": rf"\bor ({_LESS})|at (the )?(very )?most|\b(max|limit|cap\b|capped|within|ceiling)"
    r"|\btops\b(?! \d)|\btop (speed|out)|^(?!.*\b(get|got|been|climb)).*\bup to\b",
    "<": rf"(?<!\w)({_LESS})(?!\w)",
    ">": rf"(?<!\w)({_MORE})(?!\w)",
}
_DENIAL = re.compile(r"\b(no|not|never|nothing|nobody|cannot|without|dont|neither|\w+n't)\b")
# The words that lead up to a range: in "the outside temperature is between", the last alone.
_RANGE = re.compile(
    r"\b((?P<outside>outside|out of|leav(e|es|ing)|exits?|other than|except|anything but)"
    r"|between|within|inside|in(?= the (range|band)))"
    r"( (of|the|its|a|safe|range|band|window|interval|limits|between|from))* $"
)
OPPOSITE_SIGN = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def comparator(phrase: Sequence[Word]) -> str | None:
    """The sign that the wording puts before the phrase's number."""
    numbered = any(word.number for word in phrase)
    return _worded(" ".join(word.form for word in phrase)) if numbered else None


@lru_cache(maxsize=1024)
def _worded(text: str) -> str | None:
    for sign, pattern in _WORDINGS.items():
        if found := re.search(pattern, text):
            return OPPOSITE_SIGN[sign] if _DENIAL.search(text[: found.end()]) else sign
    return None


def side_of_range(phrase: Sequence[Word]) -> str | None:
    """Whether the wording means what is "between" the phrase's two numbers, or "outside"."""
    lead = "".join(f"{word.form} " for word in takewhile(lambda word: not word.number, phrase))
    if not (found := _RANGE.search(lead)):
        return None
    before = lead[: found.start()].split()
    denied, far = (_DENIAL.search(" ".join(part)) for part in (before[-2:], before[:-2]))
    return None if far else "outside" if bool(found["outside"]) != bool(denied) else "between"
