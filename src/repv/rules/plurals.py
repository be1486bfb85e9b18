"""Phrases such as "all valves", of which a single entry would be only a part."""

import re
from collections.abc import Sequence

from repv.domain import Domain
from repv.rules.clues import stem, stems
from repv.rules.entries import Entry, Shape, Subject, entries_of, roots
from repv.rules.phrases import Span
from repv.rules.words import Word, split

_SEVERAL = re.compile(r"\b(?:all|both|any|every|each|either|neither)(?: of)?(?: the| its)? (\w+)")


def covered(words: Sequence[Word], span: Span, entry: Entry, domain: Domain) -> list[str]:
    """The names of the switches that the phrase takes in, if it was grounded in one of several."""
    if entry.shape is not Shape.FLAG or entry.subject is Subject.COMMAND:
        return []
    found = _SEVERAL.search(" ".join(word.form for word in words[max(span[0] - 1, 0) : span[1]]))
    if not found or not stems(found[1]):
        return []
    noun = stem(found[1])
    alike = (e for e in entries_of(domain) if (e.shape, e.subject) == (entry.shape, entry.subject))
    parts = {roots(e, domain): e.name for e in alike if _is_one(e, noun)}
    whole = any(own < roots(entry, domain) for own in parts)
    several = len(parts) > 1 and roots(entry, domain) in parts and not whole
    return list(parts.values()) if several else []


def _is_one(entry: Entry, noun: str) -> bool:
    """Whether its description is of one such thing: "the inlet valve is open"."""
    forms = [word.form for word in split(entry.about)]
    subject = forms[: forms.index("is")] if "is" in forms else []
    return bool(subject) and stem(subject[-1]) == noun and "any" not in subject
