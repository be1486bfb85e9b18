"""Finds the phrases of a rule: the stretches of words that each name a condition or an action."""

import math
import re
from collections.abc import Sequence
from itertools import combinations_with_replacement, pairwise
from typing import NamedTuple, TypeVar

from repv.rules.clues import says_something
from repv.rules.encoder import Array, alone, embed, run, to_text
from repv.rules.intervals import outline_of
from repv.rules.words import Word

# The tagger scores each word as outside, alone, first, inside or last.
TAGS = OUTSIDE, ALONE, FIRST, INSIDE, LAST = range(5)
_BEAM, _MARGIN = 10, math.log(0.001)

Span = tuple[int, int]
_Path = TypeVar("_Path", tuple[float, tuple[Span, ...]], tuple[float, tuple[Span, ...], int])


class Cut(NamedTuple):
    """One way to cut a rule into phrases. If `mended`, it is not the tagger's own."""

    spans: tuple[Span, ...]
    chance: float
    mended: bool = False


class Tagged(NamedTuple):
    """The likeliest cuts, best first; the parser's states; and each word's score for each tag."""

    cuts: list[Cut]
    states: Array
    tags: list[list[float]]


def find_phrases(words: Sequence[Word]) -> Tagged:
    """The chances of the cuts sum to 1."""
    text = to_text([word.form for word in words])
    rows = alone(text)
    states, scores = run("parser", embed(rows[0]), rows)
    closed: list[tuple[float, tuple[Span, ...]]] = [(0.0, ())]
    opened: list[tuple[float, tuple[Span, ...], int]] = []
    table = scores[0, text.starts[:-1]].tolist()
    for at, tags in enumerate(table):
        ends = [(score + tags[OUTSIDE], spans) for score, spans in closed]
        ends += [(score + tags[ALONE], (*spans, (at, at + 1))) for score, spans in closed]
        ends += [(score + tags[LAST], (*spans, (start, at + 1))) for score, spans, start in opened]
        going = [(score + tags[INSIDE], spans, start) for score, spans, start in opened]
        going += [(score + tags[FIRST], spans, at) for score, spans in closed]
        closed, opened = _likeliest(ends), _likeliest(going)
    total = sum(math.exp(score - closed[0][0]) for score, _ in closed)
    alike: dict[tuple[tuple[int, ...], ...], Cut] = {}
    matters = [bool(word.number or says_something(word.form)) for word in words]
    for score, found in closed:
        spans = _with_whole_ranges(found, words)
        # Cuts that differ only in where they put "the" or "is" count as one.
        key = tuple(tuple(at for at in range(*span) if matters[at]) for span in spans)
        first = alike.get(key, Cut(spans, 0))
        alike[key] = Cut(first.spans, first.chance + math.exp(score - closed[0][0]) / total)
    return Tagged(sorted(alike.values(), key=lambda cut: -cut.chance), states, table)


def _with_whole_ranges(spans: tuple[Span, ...], words: Sequence[Word]) -> tuple[Span, ...]:
    """The ends of "between 1 m and 2 m" are one phrase, and no two bounds."""
    for at, ((start, gap), (after, end)) in enumerate(pairwise(spans)):
        joined = after == gap + 1 and words[gap].form == "and" and words[after].number
        if joined and re.search(r"between #[^#]*$", outline_of(words[max(start - 1, 0) : gap])):
            return (*spans[:at], (start, end), *_with_whole_ranges(spans[at + 2 :], words))
    return spans


def _likeliest(paths: list[_Path]) -> list[_Path]:
    paths.sort(reverse=True)
    return [path for path in paths[:_BEAM] if path[0] > paths[0][0] + _MARGIN]


def divide(spans: Sequence[Span], whole: Span, tags: list[list[float]]) -> tuple[Span, ...]:
    """The cut in which this phrase is two, parted where the tagger objects least."""
    start, end = whole

    def gain(first: int, last: int) -> float:
        inner = [FIRST, *[INSIDE] * (last - first - 2), LAST] if last > first + 1 else [ALONE]
        return sum(tags[at][tag] - tags[at][OUTSIDE] for at, tag in enumerate(inner, first))

    gaps = combinations_with_replacement(range(start + 1, end), 2)
    left, right = max(gaps, key=lambda gap: gain(start, gap[0]) + gain(gap[1], end))
    return tuple(sorted([*(span for span in spans if span != whole), (start, left), (right, end)]))


def set_apart(spans: Sequence[Span], part: Span) -> tuple[Span, ...]:
    """The cut in which these words are a phrase, or start or end one that was part of another."""
    start, end = part
    host = next((span for span in spans if span[0] < end and start < span[1]), None)
    if host is None:
        return tuple(sorted([*spans, part]))
    middle = start if start > host[0] else end
    halves = [(host[0], middle), (middle, host[1])] if middle < host[1] else [host]
    return tuple(sorted([*(span for span in spans if span != host), *halves]))
