"""Whether one formula is at least as strict as another."""

from functools import lru_cache

from repv.checker import satisfiable
from repv.domain import Domain
from repv.ltl import Formula, TooComplex, and_, not_

_LONGEST_WINDOW = 60  # seconds; the search goes through a window step by step


@lru_cache(maxsize=4096)
def implies(strict: Formula, lax: Formula, domain: Domain) -> bool | None:
    """None if they are too large to compare."""
    if strict == lax:
        return True
    windows = (part.window for formula in (strict, lax) for part in formula.walk())
    if any(window and window.seconds > _LONGEST_WINDOW for window in windows):
        return None
    try:
        return not satisfiable(and_(strict, not_(lax)), domain)
    except TooComplex:
        return None


def means_same(one: Formula, other: Formula, domain: Domain) -> bool:
    """False too if they are too large to compare."""
    return bool(implies(one, other, domain) and implies(other, one, domain))
