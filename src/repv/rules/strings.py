"""Strings that the domain does not list, and that a rule supplies itself: `pick("knife")`."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from repv.rules.clues import spelling, stem, stems
from repv.rules.encoder import Array, log_softmax, word_pieces
from repv.rules.entries import OPEN, Entry, Shape
from repv.rules.intervals import outline_of
from repv.rules.phrases import Span
from repv.rules.words import Word

Strings = list[tuple[tuple[str, ...], float]]  # the spellings of each string, and its chance
_LONGEST = 6
_FLOOR = 0.05
_QUOTED = re.compile(r'["\u201c]([^"\u201c\u201d]+?)[.,]?["\u201d]')
_CODE = r"\b[A-Za-z]{1,3}-?\d+\b"
_OWNER = r"(?<=\w )[A-Z][a-z]+['\u2019]s "
_NO_COUNT = r"(?= *(?:$|[,;!?]|\.(?!\d))| (?:when|while|if|unless|until|before|after|first|then)\b)"
_LONGER = 0.9
_VAGUE = stems("thing something anything nothing everything stuff item object one up down there")
_VAGUE |= stems("another other first second further more single errand task job")
_SINGULAR = {"ives": "ife", "lves": "lf", "ies": "y", "sses": "ss", "ches": "ch", "shes": "sh"}
_SINGULAR |= {"children": "child", "people": "person", "mice": "mouse"}
_SINGULAR |= {"xes": "x", "oes": "o", "ss": "ss", "us": "us", "is": "is", "gas": "gas", "s": ""}


def strings_for(
    entry: Entry, text: str, words: Sequence[Word], span: Span, edges: Array
) -> Strings:
    """What may go into the entry's term. An empty string leaves the term as it is."""
    if entry.index:
        word = index_in(words, entry)
        return [((f"{word.number.value:g}",), 1.0)] if word and word.number else []
    if entry.value:
        return full_names(text, words[slice(*span)], entry.value)
    if OPEN in entry.term and entry.shape is not Shape.NUMBERED:
        return _copy_strings(text, words, edges, entry)
    return [(("",), 1.0)]


def index_in(words: Sequence[Word], entry: Entry) -> Word | None:
    """The 2 of "zone 2", if the rule has just one such number."""
    if not entry.index:
        return None
    named = (after for word, after in pairwise(words) if stem(word.form) in stems(entry.index))
    found = [word for word in named if word.number and not word.number.unit]
    listed = found and re.match(r"# (or|and|,|to|-) #", outline_of(words[words.index(found[0]) :]))
    return found[0] if len(found) == 1 and not listed else None


def _copy_strings(text: str, words: Sequence[Word], edges: Array, entry: Entry) -> Strings:
    """The likeliest strings, each in all the ways that a plan may spell it.

    `edges` scores each word as the first and as the last of the string.
    """
    first, last = log_softmax(edges.T)
    spans = [(i, j) for i in range(len(words)) for j in range(i, len(words))[:_LONGEST]]
    chances = np.exp(log_softmax(np.array([first[i] + last[j] for i, j in spans])))
    found = []
    for at in np.argsort(-chances)[:2]:
        start, end = words[spans[at][0]].start, words[spans[at][1]].end
        quoted = (m.span(1) for m in _QUOTED.finditer(text) if m.start() <= start < m.end())
        start, end = next(quoted, (start, end))
        string = re.sub(r"['\u2019]s$", "", text[start:end]).replace("\u2019", "'")
        # In "call the operator", `call_operator` is given no string.
        if chances[at] > _FLOOR and spelling(string).stems - _VAGUE - stems(entry.text):
            found.append((_spellings(string, text[:start], entry), float(chances[at])))
    return found


def full_names(text: str, phrase: Sequence[Word], value: str) -> Strings:
    """A listed string, or the rule's own name that is only like it: "lab 2", "Bob's lab", "B1"."""
    said = text[phrase[0].start : phrase[-1].end]
    if re.fullmatch(_CODE, value) and (code := re.search(_CODE, said)):
        return [((value if code[0].lower() == value.lower() else code[0],), 1.0)]
    name = r"[ _-]".join(map(re.escape, re.split(r"[ _-]", value)))
    found = re.search(rf"({_OWNER})?(?i:{name})(\d+| \d+{_NO_COUNT}| [B-HJ-Z]\d*)?\b", text)
    if not (found and any(found.groups())) or found.start() >= phrase[-1].end:
        return [((value,), 1.0)]
    # Among other numbers, one outside the phrase is no part of the name: "in rain 70, in fog 45".
    loose = found.end() > phrase[-1].end and len(re.findall(r"\d+", text)) > 1
    if found.end() <= phrase[0].start or loose or text.isupper():
        return [((value,), 1.0)]
    longer = f"{found[1] or ''}{value}{found[2] or ''}".replace("\u2019", "'")
    return [((longer,), _LONGER), ((value,), 1 - _LONGER)]


def _spellings(string: str, before: str, entry: Entry) -> tuple[str, ...]:
    """A rule about "Knives" is also about a plan's "knife". A name such as "Mei" stays as it is."""
    opens = not before.rstrip()[-1:].isalnum()
    styled = before.isupper() or (before.istitle() and len(before.split()) > 1)
    noun = string.lower()
    if string != noun and (not (opens or styled) or any(map(str.isdigit, string))):
        return string, noun
    plural = next((ending for ending in _SINGULAR if noun.endswith(ending)), "")
    singular = noun.removesuffix(plural) + _SINGULAR.get(plural, "")
    # "Cookies" and "shoes" only add an s, and "boxes" and "batteries" do more.
    if singular != noun and noun.endswith("s"):
        singular = min(singular, noun.removesuffix("s"), key=_rarity)
    name = singular == noun and string.istitle()
    if name and not spelling(entry.text).senses.isdisjoint(spelling("person").senses):
        return string, noun  # "Tom is not to be asked"
    return tuple(dict.fromkeys([noun, singular]))


def _rarity(noun: str) -> tuple[int, ...]:
    """The word pieces are numbered from the commonest."""
    pieces = word_pieces(noun)
    return len(pieces), *pieces
