"""What is valid in a domain, but would let a rule pass for the wrong reason."""

import ast
from collections.abc import Iterable, Iterator

from repv.domain.atoms import command_of, constant_values, state_of
from repv.domain.expressions import parse_expression
from repv.domain.model import Domain, is_bookkeeping


def doubts_about(domain: Domain) -> Iterator[str]:
    values = constant_values(domain)
    yield from unchanging(values, domain)
    for proposition in domain.propositions.values():
        for node in ast.walk(parse_expression(proposition.when)):
            match node:
                case ast.Compare(
                    ast.Name(name), [ast.Eq() | ast.NotEq()], [ast.Constant(str(text))]
                ):
                    if text not in values.get(name, [text]):
                        yield f"`{proposition.name}` tests for {text!r}, which `{name}` never is"
    safe = command_of(domain.safe_command, domain) if domain.safe_command else None
    if safe:
        moving = state_of(domain.at_rest, domain) - safe[0].sets.keys()
        if left := [name for name in sorted(moving) if not domain.state[name].rate]:
            yield f"the safe command does not set `{'`, `'.join(left)}`, on which `at_rest` depends"
    elif domain.at_rest != "True":
        yield "there is no `safe_command`, which `repv run` needs"


def unchanging(names: Iterable[str], domain: Domain) -> Iterator[str]:
    for name in names:
        if len(constant_values(domain).get(name, ())) == 1 and not is_bookkeeping(name):
            yield f"no command changes `{name}` and it has no rate, so it keeps its start"
