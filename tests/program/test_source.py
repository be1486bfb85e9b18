import pytest

from repv.errors import InputError
from repv.program import extract_code
from repv.program.source import read_plan

PLAN = "if car_observed():\n    stop()\n"


@pytest.mark.parametrize(
    "reply",
    [
        PLAN,
        "\ufeff" + PLAN.replace("\n", "\r\n"),
        "    if car_observed():\n        stop()\n",
        f"Here it is:\n\n```python\n{PLAN}```\nIt stops.",
        f"Here it is: ```py\n{PLAN}```",
        f"```\n{PLAN.rstrip()}```",
        f"~~~Python\n{PLAN}~~~",
        "1. The plan:\n   ```python\n   if car_observed():\n       stop()\n   ```",
        f"<think>\n```python\ngo()\n```\n</think>\n```python\n{PLAN}```",
        f"```bash\npip install x\n```\n```python\n{PLAN}```\n```\nIt stopped at 3 m.\n```",
    ],
)
def test_the_code_is_taken_out_of_a_reply(reply):
    assert extract_code(reply) == PLAN


def test_lines_keep_the_numbers_that_they_have_in_the_reply():
    _, tree = read_plan(f"One.\n\n```python\n{PLAN}```\nTwo.\n```python\nx = 1\n```", "reply")
    assert [statement.lineno for statement in tree.body] == [4, 9]


@pytest.mark.parametrize("coding", ["utf-8", "latin-1"])
def test_a_coding_line_that_changes_nothing_is_allowed(coding):
    code = f"# -*- coding: {coding} -*-\nstop()  # arr\u00eat\n"
    assert extract_code(code) == code


def test_a_fence_inside_a_string_is_part_of_the_plan():
    code = 'NOTE = """\n```python\ngo()\n```\n"""\nstop()\n'
    assert extract_code(code) == code


@pytest.mark.parametrize(
    ("reply", "line", "words"),
    [
        (f"Sure:\n```python\n{PLAN}", 2, "cut off"),
        ("```json\n{}\n```", None, "no Python code"),
        ("Tell me more about the junction.", 1, "prose"),
        ("stop()\nbreak\n", 2, "outside loop"),
        ("say(\u201chello\u201d)", 1, "straight quotes"),
        ("```python\ndef f(): pass\n```\n```python\ndef f(): stop()\n```", 5, "two versions"),
        ("stop()\n" * 100_000, None, "longer than"),
        ("# coding: utf-7\nstop()  # +AAo-go()\n", 1, "coding: utf-7"),
        ("Sure:\n```python\n#!python\n# coding=latin-1\nsay('\u00e9')\n```", 4, "remove that"),
        (
            "```python\nup()\ndown()\n```\nUp again:\n```python\nup()\n```",
            7,
            "two versions",
        ),
    ],
    ids=range(10),
)
def test_a_bad_reply_is_refused_at_its_line(reply, line, words):
    with pytest.raises(InputError, match=words) as refusal:
        extract_code(reply)
    assert refusal.value.location.line == line
