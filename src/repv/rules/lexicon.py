"""A domain's entries as the grounder takes them, and the plain facts that it is told of each."""

from collections.abc import Mapping, Sequence

import numpy as np

from repv.rules.clues import COMPARATORS, Spelling, comparator, spelling, spelling_of
from repv.rules.encoder import Array, to_text
from repv.rules.entries import Entry, Shape, Subject
from repv.rules.intervals import numbers_in
from repv.rules.literals import allowed_forms
from repv.rules.numerals import Number
from repv.rules.phrases import Span
from repv.rules.shelf import Likeness, Shelf
from repv.rules.words import Word, split

CLUES = 49
KINDS = 14  # the last clues, which are about the entry alone
_ENTRY_WORDS = 26


class Lexicon:
    """A domain's entries, with all that can be worked out about them before a rule is seen."""

    def __init__(self, entries: Mapping[Entry, frozenset[str]], about: str) -> None:
        """Entries that have a root in common are kin: `speed`, `moving` and `drive`."""
        self.entries = list(entries)
        self.kin = np.array(
            [[bool(a & b) or a is b for a in entries.values()] for b in entries.values()]
        )
        self.texts = [to_text([w.form for w in split(e.text)[:_ENTRY_WORDS]]) for e in entries]
        self.names = [spelling(entry.value or entry.name) for entry in entries]
        texts = [entry.text for entry in entries]
        whole, values = " ".join([about, *texts]), " ".join(entry.value for entry in entries)
        self._shelf = Shelf([*self.names, *map(spelling, [*texts, whole, values])])
        self._kinds = np.array([_kinds(entry) for entry in entries], np.float32)
        self._unnumbered = self._allowed(())

    def compare(self, phrases: Sequence[tuple[Sequence[Word], Span]]) -> tuple[Array, Array]:
        """For each phrase of a rule and each entry, `CLUES` facts and the forms allowed."""
        said = [words[slice(*span)] for words, span in phrases]
        spelt = [*map(spelling_of, said)]
        rules = [spelling_of(words) for words, _ in phrases]
        distinct = list(dict.fromkeys(rules))
        tables = np.array(self._shelf.compare([*spelt, *distinct]))
        ours, theirs = tables[:, : len(said)], tables[:, len(said) :]
        theirs = theirs[:, [*map(distinct.index, rules)]]
        count = len(self.entries)
        names, texts = slice(count), slice(count, 2 * count)
        name, text = Likeness(*ours[..., names]), Likeness(*ours[..., texts])
        whole, values = Likeness(*ours[..., -2:-1]), Likeness(*ours[..., -1:])
        named, described = Likeness(*theirs[..., names]), Likeness(*theirs[..., texts])
        numbers = [*map(numbers_in, said)]
        own = np.array([*map(_own, said, spelt, numbers)], np.float32).T[..., None]
        denied, size, *wording = own
        columns = (
            *_stance(text),
            *_stance(name),
            *(text.topic_share, name.topics_back, text.topics_back, named.topics_back),
            *(denied, whole.topic_share, name.stems_back, name.trigrams_back),
            *(text.stem_share, text.trigram_share, text.stems_back, text.trigrams_back),
            *(named.stems_back, named.trigrams_back, (described.stems - text.stems) / 2),
            wording[3] * self._kinds[:, -1],
            *(whole.stem_share, whole.trigram_share, values.stem_share, values.trigram_share),
            np.minimum(size - whole.stems, 4) / 2,
            *wording,
        )
        clues = np.empty((len(said), count, CLUES), np.float32)
        for at, column in enumerate(columns):
            clues[..., at] = column
        clues[..., -KINDS:] = self._kinds
        return clues, np.array([self._allowed(n) if n else self._unnumbered for n in numbers])

    def belongs_elsewhere(self, entry: Entry, strings: Sequence[str]) -> bool:
        """Whether the strings are listed, but only for other things: `hand_over("knife")` where
        that call lists people."""
        if entry.shape is not Shape.UNNAMED:
            return False
        own = {e.value for e in self.entries if e.name == entry.name and e.value}
        others = (e.value for e in self.entries if e.value and e.value not in own)
        return bool(own) and own.isdisjoint(strings) and any(value in strings for value in others)

    def _allowed(self, numbers: tuple[Number, ...]) -> Array:
        allowed = b"".join(allowed_forms(entry, numbers) for entry in self.entries)
        return np.frombuffer(allowed, bool).reshape(len(self.entries), -1)


def _stance(found: Likeness) -> tuple[Array, ...]:
    return np.minimum(found.alike, 3) / 2, np.minimum(found.clashing, 2), found.upshot


def _own(phrase: Sequence[Word], spelt: Spelling, numbers: tuple[Number, ...]) -> tuple[int, ...]:
    worded = comparator(phrase)
    return (
        spelt.denied,
        len(spelt.stems),
        bool(numbers),
        bool(numbers and numbers[0].sure),
        len(numbers) > 1,
        bool(numbers and numbers[0].unit),
        *(sign == worded for sign in COMPARATORS),
    )


def _kinds(entry: Entry) -> tuple[bool, ...]:
    return (
        *(entry.subject is subject for subject in Subject),
        *(entry.shape is shape for shape in Shape),
        entry.proposition,
        entry.signed,
        entry.side > 0,
        entry.side < 0,
        entry.setter,
        bool(entry.unit),
    )
