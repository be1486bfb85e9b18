"""From what a model replied to the syntax of a plan. Every line keeps its number."""

import ast
import re
import textwrap
import warnings
from bisect import bisect_left
from contextlib import suppress

from repv.errors import InputError, Location
from repv.program import limits

_FENCE = re.compile(r"(?P<indent>[ \t>]*)(?P<fence>`{3,}|~{3,})[ \t]*(?P<language>[\w+-]*)[^`]*")
_CODING = re.compile(r"\n*+(?:.*\n)??[ \t\f]*+#.*?coding[:=][ \t]*([-\w.]+)")
_MOST_BLOCKS_TO_COMPARE = 20
_AGAIN = re.compile(r"\b(again|repeat|once more|(second|more) time)\b", re.IGNORECASE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_THOUGHT = re.compile(r"\A(\s*<think>.*?|.*^[ \t]*)</think>", re.DOTALL | re.MULTILINE)


def extract_code(reply: str, path: str = "<plan>") -> str:
    """The code of a reply, which may be all of it."""
    return read_plan(reply, path)[0].strip("\n") + "\n"


def read_plan(reply: str, path: str) -> tuple[str, ast.Module]:
    """The reply with every line that is not code made blank, and its syntax."""
    if len(reply) > limits.SOURCE_CHARACTERS:
        message = f"the plan is longer than {limits.SOURCE_CHARACTERS:,} characters"
        raise InputError(message, Location(path))
    text = reply.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        return _parsed(text, path)
    except InputError:
        if thought := _THOUGHT.match(text):
            return read_plan("\n" * thought[0].count("\n") + text[thought.end() :], path)
        blocks = _fenced(text.split("\n"), path)
        if blocks is None:
            raise
    if not blocks:
        raise InputError("the reply has no Python code", Location(path))
    if len(blocks) <= _MOST_BLOCKS_TO_COMPARE:
        blocks = [each for each in blocks if not _is_excerpt(*each, blocks, text)]
    lines = [""] * (text.count("\n") + 1)
    for start, block in blocks:
        lines[start : start + block.count("\n") + 1] = block.split("\n")
    code, tree = _parsed("\n".join(lines), path)
    if len(blocks) > 1:
        starts = [start for start, _ in blocks]
        _refuse_rival_versions(tree, starts, path)
        _refuse_stray_script(tree, starts, path)
    return code, tree


def _fenced(lines: list[str], path: str) -> list[tuple[int, str]] | None:
    """Each block of Python, with the index of its first line; None if there is no fence."""
    found: list[tuple[str, int, str]] = []
    opened: tuple[int, re.Match[str]] | None = None
    for index, line in enumerate(lines):
        if opened is None:
            fence = _FENCE.fullmatch(line) or re.fullmatch(rf"[^`]*[:.!]{_FENCE.pattern}", line)
            opened = (index, fence) if fence else None
        elif line.strip(" \t>").startswith(opened[1]["fence"]) or line.endswith(opened[1]["fence"]):
            start, fence = opened
            margin = fence["indent"] if ">" in fence["indent"] else ""  # of a quoted reply
            last = line.strip(" \t>").partition(fence["fence"])[0] and line.rstrip("`~")
            body = [each.removeprefix(margin) for each in lines[start + 1 : index]]
            block = textwrap.dedent("\n".join([*body, last]))
            found.append((fence["language"].lower(), start + 1, block))
            opened = None
    if opened:
        where = Location(path, opened[0] + 1, 1, lines[opened[0]])
        raise InputError("the reply is cut off: this code fence never closes", where)
    if not found:
        return None
    # Beside Python that is marked as such, an unmarked block that is not Python is sample output.
    marked = any(language.startswith("py") for language, _, _ in found)
    return [
        (start, block)
        for language, start, block in found
        if language.startswith("py") or (not language and (not marked or _is_code(block)))
    ]


def _is_excerpt(start: int, block: str, blocks: list[tuple[int, str]], reply: str) -> bool:
    """Whether it only quotes a longer block, to explain it. A call of the plan's is no quote."""

    def bare(text: str) -> str:
        return "".join(f"\n{line.strip()}" for line in text.split("\n") if line.strip()) + "\n"

    part, others = bare(block), [bare(other) for _, other in blocks]
    called = re.fullmatch(r"\n(\w+)\(.*\n", part)
    if called and any(f"def {called[1]}(" in other for other in others):
        return False
    lead = "\n".join(reply.split("\n")[: start - 1]).rstrip().rpartition("\n")[2]
    if _AGAIN.search(lead) and any(part in f"\n{other}\n" for at, other in blocks if at < start):
        return False
    return any(part in other and len(part) < len(other) for other in others)


def _is_code(block: str) -> bool:
    try:
        return any(type(node) in (ast.Call, ast.Assign) for node in ast.walk(_parsed(block, "")[1]))
    except InputError:
        return False


def _refuse_rival_versions(tree: ast.Module, starts: list[int], path: str) -> None:
    """Blocks may add to one another; two that could each be the plan are ambiguous."""
    first_block: dict[str, int] = {}
    values: dict[str, str] = {}
    for node in tree.body:
        if isinstance(node, _DEFINITIONS):
            what = f"`{node.name}`"
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            what = (
                f"`{ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)}`"
            )
            if values.get(what) == (value := ast.dump(node.value or node)):
                continue
            values[what] = value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            continue
        else:
            what = "the script"
            if f"`{ast.unparse(node).partition('(')[0]}`" in first_block:  # how to call the plan
                continue
        block = bisect_left(starts, node.lineno)
        if first_block.setdefault(what, block) != block:
            message = f"the reply has two versions of {what}, in different code blocks"
            raise InputError(message, Location(path, node.lineno), "keep the one that is to run")


def _refuse_stray_script(tree: ast.Module, starts: list[int], path: str) -> None:
    """A block of loose statements would be taken for the plan, in place of another's function."""
    names = {node.name for node in tree.body if isinstance(node, _DEFINITIONS)}
    script = [node for node in tree.body if not isinstance(node, _DEFINITIONS)]
    used = {part.id for node in script for part in ast.walk(node) if type(part) is ast.Name}
    if not names or names & used:
        return
    # In a block that also imports or defines something, they are its set-up.
    openings = (*_DEFINITIONS, ast.Import, ast.ImportFrom)
    whole = {bisect_left(starts, node.lineno) for node in tree.body if isinstance(node, openings)}
    for node in script:
        acts = not isinstance(node, ast.Assign | ast.AnnAssign) and ast.Call in map(
            type, ast.walk(node)
        )
        if acts and bisect_left(starts, node.lineno) not in whole:
            message = "this code block uses none of the functions that the reply defines"
            raise InputError(message, Location(path, node.lineno), "keep the code that is to run")


def _parsed(text: str, path: str) -> tuple[str, ast.Module]:
    code = textwrap.dedent(text) if re.match(r"(?:[ \t]*\n)*[ \t]", text) else text
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
            # Only compiling finds a stray `break` or `return`. The result is never run.
            compile(tree, path, "exec", dont_inherit=True)
            _refuse_other_coding(code, tree, path)
    except SyntaxError as error:
        lines = code.split("\n")
        line = min(error.lineno or 1, len(lines))
        where = Location(path, line, error.offset, lines[line - 1])
        raise InputError(
            f"syntax error: {error.msg}", where, _hint(code, lines[line - 1])
        ) from None
    except (RecursionError, MemoryError):
        raise InputError("the plan is nested too deeply", Location(path)) from None
    except ValueError as error:
        raise InputError(
            f"the plan is not text that Python reads: {error}", Location(path)
        ) from None
    return code, tree


def _refuse_other_coding(code: str, tree: ast.Module, path: str) -> None:
    """Python obeys a `coding` line in a file, and under some codings a comment can hold a call."""
    if line := _CODING.match(code):
        with suppress(SyntaxError):
            if ast.dump(ast.parse(code.lstrip("\n").encode())) == ast.dump(tree):
                return
        where = Location(path, line[0].count("\n") + 1)
        message = f"Python would read this plan differently under its `coding: {line[1]}` line"
        raise InputError(message, where, "remove that line")


def _hint(code: str, line: str) -> str | None:
    if re.search("[\u2018\u2019\u201c\u201d\u00a0]", line):
        return "Python needs straight quotes and ordinary spaces"
    return None if re.search(r"[(=]", code) else "this looks like prose; a plan is Python code"
