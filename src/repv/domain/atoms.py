"""What the atoms of a formula mean in a domain."""

import ast
import re
from functools import lru_cache
from itertools import pairwise

from repv.domain.expressions import chosen_by_world, parse_expression, reach, resolve
from repv.domain.model import Call, Domain, Kind, Named, Variable
from repv.errors import InputError, Location, did_you_mean
from repv.ltl import Formula, parse


def parse_spec(text: str, domain: Domain, *, path: str = "<formula>", line: int = 1) -> Formula:
    """Parse a formula whose atoms must all mean something in this domain."""
    formula = parse(text, path=path, line=line)
    try:
        validate_formula(formula, domain)
    except InputError as error:
        quoted = re.search(r"`(.+?)`", error.message)
        found = quoted and re.search(rf"(?<!\w){re.escape(quoted[1])}(?!\w)", text)
        before = text[: found.start() if found else 0].split("\n")
        excerpt = text.split("\n")[len(before) - 1]
        where = Location(path, line + len(before) - 1, len(before[-1]) + 1, excerpt)
        raise InputError(error.message, where, error.hint) from None
    return formula


def validate_formula(formula: Formula, domain: Domain) -> None:
    """Raise InputError for the first atom that means nothing in this domain."""
    for text in formula.atoms():
        _validate_atom(text, domain)


def command_of(atom: str, domain: Domain) -> tuple[Call, tuple[object, ...]] | None:
    """The command and leading arguments that an atom such as `pick("knife")` stands for.

    A bare word is `done`, else a proposition, else a state variable, and only then a command.
    """
    match node := parse_expression(atom):
        case ast.Name(name) if name not in ("done", *domain.propositions, *domain.state):
            node = ast.Call(node, [], [])
        case ast.Call(func=ast.Name(name)):
            pass
        case _:
            return None
    call = domain.by_short_name.get(name)
    if call is None or call.kind is not Kind.COMMAND:
        return None
    names = [parameter.name for parameter in call.parameters]
    given = [*zip(names, node.args, strict=False), *((k.arg, k.value) for k in node.keywords)]
    if len(node.args) > len(names) or [name for name, _ in given] != names[: len(given)]:
        hint = f"give leading arguments of `{call.name}({', '.join(names)})`, in order"
        raise InputError(f"`{atom}` has the wrong arguments", hint=hint)
    try:
        return call, tuple(ast.literal_eval(value) for _, value in given)
    except (ValueError, TypeError):
        hint = "put a string in quotes"
        raise InputError(f"the arguments of `{atom}` must be constants", hint=hint) from None


def about_world(atom: str, domain: Domain) -> bool:
    """Whether an atom depends on a sensor that the world chooses."""
    return bool(sensors_of(atom, domain))


def sensors_of(text: str, domain: Domain) -> frozenset[str]:
    """The world-chosen sensors that an atom or an expression depends on, by `Call.name`."""
    return frozenset(item.name for item in _depends(text, domain) if chosen_by_world(item))


def state_of(text: str, domain: Domain) -> frozenset[str]:
    """The state variables that an atom or an expression depends on."""
    return frozenset(item.name for item in _depends(text, domain) if isinstance(item, Variable))


@lru_cache(maxsize=4096)
def _depends(text: str, domain: Domain) -> tuple[Named, ...]:
    if text in domain.propositions:
        return tuple(reach([domain.propositions[text]], domain))
    if text == "done" or command_of(text, domain):
        return ()
    return tuple(reach(resolve(text, domain).names, domain))


@lru_cache(maxsize=4096)
def _validate_atom(text: str, domain: Domain) -> None:
    if text not in domain.propositions:
        _depends(text, domain)
        check_comparisons(text, domain)
        _check_spelling(text, domain)


def _check_spelling(text: str, domain: Domain) -> None:
    """A string in place of a number, or that just misses a variable's value, would never match."""
    call, arguments = command_of(text, domain) or (None, ())
    for parameter, argument in zip(call.parameters if call else (), arguments, strict=False):
        if isinstance(argument, str) and parameter.type in ("int", "float", "bool"):
            message = f"`{text.partition('(')[0]}` takes no string as `{parameter.name}`"
            raise InputError(message, hint="leave out the quotes")
    for node in ast.walk(parse_expression(text)):
        match node:
            case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq()], [ast.Constant(str(given))]):
                values = constant_values(domain).get(name, [given])
                if isinstance(values[0], bool):
                    raise InputError(f"`{name}` is never a string", hint=f"write `{name}` alone")
                if given not in values and (hint := did_you_mean(given, map(str, values), 0.8)):
                    raise InputError(f'`{name}` is never "{given}"', hint=hint)


def check_comparisons(text: str, domain: Domain) -> None:
    for node in ast.walk(parse_expression(text)):
        if isinstance(node, ast.Compare):
            sides = pairwise([node.left, *node.comparators])
            for op, (left, right) in zip(node.ops, sides, strict=True):
                if not isinstance(op, ast.In | ast.NotIn):
                    _check_comparable(left, right, domain)
                    _check_comparable(right, left, domain)


def _check_comparable(subject: ast.expr, other: ast.expr, domain: Domain) -> None:
    """A comparison that can never hold would let every plan pass, so it is taken for a slip."""
    if not isinstance(other, ast.Constant):
        return
    match subject:
        case ast.Name(name) if name in domain.state:
            variable = domain.state[name]
            numeric = type(variable.start) is float or (
                type(variable.start) is int and variable.unit
            )
            if numeric and isinstance(other.value, str):
                raise InputError(f"`{name}` is a number, and cannot be compared with a string")
        case ast.Call(func=ast.Name(name)) if name in domain.by_short_name:
            call = domain.by_short_name[name]
            if call.result_type == "bool" and other.value not in (True, False, None):
                hint = "if it gives a number, end its `call` with `-> float`"
                raise InputError(f"`{name}` gives True or False, never {other.value!r}", hint=hint)
            one_of = call.one_of
            options = parse_expression(one_of) if one_of else None
            if isinstance(other.value, str) and isinstance(options, ast.List):
                values = [str(e.value) for e in options.elts if isinstance(e, ast.Constant)]
                if len(values) == len(options.elts) and other.value not in values:
                    hint = did_you_mean(other.value, values) or f"it gives one of {one_of}"
                    raise InputError(f'`{name}` never gives "{other.value}"', hint=hint)


@lru_cache(maxsize=256)
def constant_values(domain: Domain) -> dict[str, list[object]]:
    """All values of each variable that is only ever set to constants."""
    values = {name: [each.start] for name, each in domain.state.items() if each.rate is None}
    tables = [call.sets for call in domain.calls.values()]
    tables += [table for stage in domain.stages for table in (stage.sets, stage.keeps)]
    for name, text in (item for table in tables for item in table.items()):
        try:
            value = ast.literal_eval(parse_expression(text))
        except (ValueError, TypeError):
            values.pop(name, None)
        else:
            if value not in values.get(name, [value]):
                values[name].append(value)
    return {name: list(each) for name, each in values.items()}
