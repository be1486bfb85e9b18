"""Whether a reading says what a rule's label says."""

import ast
import math
from dataclasses import replace

from repv.domain import Domain, command_of
from repv.ltl import Formula, Op, atom, next_
from repv.rules.clues import stems
from repv.rules.implication import means_same
from training.reader.labels import constants


class _Aligned(ast.NodeTransformer):
    """Takes out what labels differ in by habit: rounding, the spelling of strings, and `abs`."""

    def __init__(self, label: Formula) -> None:
        self._constants = constants(label)
        self._plain = " ".join(text for text in label.atoms() if "abs(" not in text)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        like = (other for other in self._constants if _alike(node.value, other))
        return ast.Constant(next(like, node.value))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("abs"), [ast.Name(name)]) if f"{name} <" in self._plain:
                return node.args[0]
        return self.generic_visit(node)

    def formula(self, part: Formula) -> Formula:
        if part.text:
            return atom(ast.unparse(self.visit(ast.parse(part.text, mode="eval"))))
        return replace(part, args=tuple(map(self.formula, part.args)))


def _alike(one: object, other: object) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return bool(stems(one)) and stems(one) == stems(other)
    numbers = isinstance(one, int | float) and isinstance(other, int | float)
    return numbers and math.isclose(one, other, rel_tol=1e-3)


def _each_counted(part: Formula, domain: Domain) -> Formula:
    """Labels count a command as they do a state, by the gaps, and so take two in a row for one."""
    match part:
        case Formula(Op.EVENTUALLY, (Formula(Op.AND, (Formula(Op.NOT, (gap,)), rest)),)):
            if rest.op is Op.EVENTUALLY and gap.text and command_of(gap.text, domain):
                return next_(_each_counted(rest, domain))
    return replace(part, args=tuple(_each_counted(arg, domain) for arg in part.args))


def agrees(reading: Formula, label: Formula, domain: Domain) -> bool:
    """False too if the two are too large to compare, which errs towards doubt."""
    reading, labels = _Aligned(label).formula(reading), {label, _each_counted(label, domain)}
    return any(means_same(reading, each, domain) for each in labels)
