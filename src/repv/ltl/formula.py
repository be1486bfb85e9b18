"""LTL formulas as frozen values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum


class Op(Enum):
    TRUE = "true"
    FALSE = "false"
    ATOM = "atom"
    NOT = "!"
    AND = "&"
    OR = "|"
    IMPLIES = "->"
    IFF = "<->"
    NEXT = "X"
    EVENTUALLY = "F"
    ALWAYS = "G"
    UNTIL = "U"
    WEAK_UNTIL = "W"
    RELEASE = "R"

    __hash__ = object.__hash__  # Enum's own is written in Python


_TEMPORAL = (Op.NEXT, Op.EVENTUALLY, Op.ALWAYS, Op.UNTIL, Op.WEAK_UNTIL, Op.RELEASE)


@dataclass(frozen=True, slots=True)
class Window:
    """The positions that begin within `seconds` of this one: `F[<=0.5s] a`, `G[<3s] a`."""

    seconds: float
    inclusive: bool


@dataclass(frozen=True, slots=True)
class Formula:
    """An operator and its operands. `AND` and `OR` take two or more.

    An atom's `text` is a Python expression in canonical spelling, so that equal atoms are equal
    strings. Only `EVENTUALLY` and `ALWAYS` may have a `window`.
    """

    op: Op
    args: tuple[Formula, ...] = ()
    text: str = ""
    window: Window | None = None

    def walk(self) -> Iterator[Formula]:
        """This formula and all of its parts, left to right."""
        pending = [self]
        while pending:
            part = pending.pop()
            yield part
            pending += part.args[::-1]

    def atoms(self) -> tuple[str, ...]:
        """The text of each distinct atom, left to right."""
        return tuple(dict.fromkeys([part.text for part in self.walk() if part.op is Op.ATOM]))

    def clauses(self) -> tuple[Formula, ...]:
        """The operands of a conjunction, or else this formula alone."""
        return self.args if self.op is Op.AND else (self,)

    def is_temporal(self) -> bool:
        """Whether it speaks of any position but the present one."""
        return any(part.op in _TEMPORAL for part in self.walk())


TRUE = Formula(Op.TRUE)
FALSE = Formula(Op.FALSE)
