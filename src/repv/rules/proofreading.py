"""Checks a rule's words against those of the training rules: for slips, and for lost clauses."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from string import ascii_lowercase

from repv.domain import Domain
from repv.rules.clues import says_something, spelling, stem
from repv.rules.encoder import WEIGHTS, word_pieces
from repv.rules.entries import entries_of
from repv.rules.phrases import Span
from repv.rules.words import Word, split

# For each word of the training rules: how often it occurs, and how often outside any phrase.
WORD_COUNTS = WEIGHTS / "words.json"
_OPENERS = frozenset({"if", "when", "whenever", "while", "whilst", "unless", "until", "till"})
_OPENERS |= {"provided", "where", "wherever", "except", "near", "before", "after"}
_COMMON = 40
_BREAKS = frozenset(",;.:!?()")


@cache
def _counts() -> dict[str, list[int]]:
    counts: dict[str, list[int]] = json.loads(WORD_COUNTS.read_text(encoding="utf-8"))
    return counts


@lru_cache(maxsize=16)
def _own_words(domain: Domain) -> frozenset[str]:
    text = " ".join([domain.about, *(entry.text for entry in entries_of(domain))])
    return frozenset(word.form for word in split(text))


def correct(words: Sequence[Word], domain: Domain) -> list[Word]:
    """Mend each word that is no word, but is one slip away from a familiar one."""
    own, counts = _own_words(domain), _counts()
    mended = []
    for word in words:
        form = word.form
        if len(form) > 3 and form.isalpha() and form not in own and not is_word(form):
            near = [other for other in _slips(form) if len(other) > 4 and other + "s" != form]
            near = [other for other in near if other in own or counts.get(other, [0])[0] > _COMMON]
            form = max(near, key=lambda other: (other in own, counts.get(other, [0])), default=form)
        mended.append(word if form == word.form else replace(word, form=form))
    return mended


def is_word(form: str) -> bool:
    if form in _counts() or any(len(topic) > 1 for topic in spelling(form).topics):
        return True
    roots = {form, stem(form), f"{stem(form)}e"} if len(form) > 4 else {form}
    return any(len(word_pieces(root)) == 1 for root in roots)


def _slips(form: str) -> Iterator[str]:
    for at in range(1, len(form) + 1):
        head, tail = form[:at], form[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail


def strange_words(words: Sequence[Word], spans: Sequence[Span]) -> list[int]:
    """The words outside the phrases that, in the training rules, hardly ever are."""
    inside = {at for span in spans for at in range(*span)}
    counted = ((at, _counts().get(word.form, [0, 0])) for at, word in enumerate(words))
    rare = (at for at, (total, outside) in counted if outside <= total / 10 and at not in inside)
    return [at for at in rare if not words[at].number and says_something(words[at].form)]


def lost_clause(words: Sequence[Word], spans: Sequence[Span]) -> Span | None:
    """A clause such as "when it is foggy" that has something to say, but holds no phrase."""
    starts, strange = {start for start, _ in spans}, strange_words(words, spans)
    inside = {at for span in spans for at in range(*span)}
    for start, word in enumerate(words):
        if word.form in _OPENERS and start not in inside:
            ends = (at for at in range(start, len(words)) if words[at].form in _BREAKS)
            clause = range(start, next(ends, len(words)))
            if starts.isdisjoint(clause) and any(at in clause for at in strange):
                return start, clause.stop
    return None
