"""Takes out of a rule what is only typesetting. Every character keeps its place."""

import re

_PLAIN = str.maketrans("\u2018\u2019`\u201c\u201dº\u00b5\u03bc", "'''\"\"°uu")
_PLAIN |= dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), ord("-"))
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|`)(?=[^\s*])([^*`]+)(?<=\S)\1")
_SET_OFF = re.compile(r"""(?<!\w)(?:(["'$])(-?[\d.,]+)\1|\[(-?[\d.]+)\])""")
_INTERVAL = re.compile(r"\[( *-?[\d.]+ *),( *-?[\d.]+ *)\]")
_DOTTED = re.compile(r"\b[a-z]\.[ps]\.[a-z]\b\.?", re.IGNORECASE)  # m.p.h.
_ABBREVIATED = re.compile(r"(?<=[a-z])\.(?=/| per\b)|(?<=deg)\.(?= ?[CF]\b)")


def plainly(text: str) -> str:
    text = _EMPHASIS.sub(lambda found: found[2].center(len(found[0])), text).translate(_PLAIN)
    text = _SET_OFF.sub(lambda found: f" {found[2] or found[3]} ", text)
    text = _DOTTED.sub(lambda found: found[0].replace(".", "").ljust(len(found[0])), text)
    return _INTERVAL.sub(r" \1‥\2 ", _ABBREVIATED.sub(" ", text))
