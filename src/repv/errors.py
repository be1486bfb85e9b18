"""The one error that a user is meant to see."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args


@dataclass(frozen=True, slots=True)
class Location:
    """A place in a user's text. Lines and columns count from 1."""

    path: str
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line, self.column) if part)


class InputError(Exception):
    """Bad input: what is wrong, where, and what to do about it."""

    def __init__(
        self, message: str, location: Location | None = None, hint: str | None = None
    ) -> None:
        super().__init__(message, location, hint)
        self.message = message
        self.location = location
        self.hint = hint

    def __str__(self) -> str:
        text = f"{self.location}: {self.message}" if self.location else self.message
        return f"{text} ({self.hint})" if self.hint else text


def require_one_of(name: str, value: object, kind: object) -> None:
    """`kind` is a `Literal` of strings."""
    if value not in get_args(kind):
        raise InputError(f"`{name}` is one of {', '.join(get_args(kind))}, not {value!r}")


def did_you_mean(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """A hint that names the known word nearest to a misspelt one, if any is near."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), by_lower, n=1, cutoff=likeness)
    return f"did you mean `{by_lower[near[0]]}`?" if near else None
