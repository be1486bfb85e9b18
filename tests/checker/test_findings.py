"""Counterexamples, faults, warnings and the reasons for `unknown`."""

import re
from pathlib import Path

import pytest

from repv.checker import Checker
from repv.domain import load_domain, parse_domain, parse_spec
from repv.errors import InputError

PAPER = Path(__file__).parents[3] / "shared" / "paper.txt"
YIELD = "G(pedestrian -> X !moving)"


def check(plan, spec, domain="driving", **options):
    domain = load_domain(domain)
    return Checker(plan, domain, **options).check(parse_spec(spec, domain))


def found(findings):
    return [(finding.line, finding.message) for finding in findings]


def test_a_counterexample_is_shortest_and_stops_at_the_act_that_breaks_the_rule():
    plan = (
        "seen = pedestrian_observed()\nstop()\nif not seen:\n    velocity_publisher(2, 0)\nstop()"
    )
    run = check(plan, YIELD).counterexample
    assert [
        (step.line, step.world["pedestrian_observed()"], step.command) for step in run.steps
    ] == [
        (2, False, "stop()"),
        (4, True, "velocity_publisher(2, 0)"),
    ]
    assert (run.blame, run.loop, run.steps[0].read_at) == (1, None, {"pedestrian_observed()": 1})


def test_an_endless_counterexample_names_the_step_that_it_returns_to():
    run = check("stop()\nwhile True:\n    velocity_publisher(2, 0)", "G F stopped").counterexample
    assert {step.command for step in run.steps[run.loop :]} == {"velocity_publisher(2, 0)"}


def test_a_counterexample_gives_the_argument_that_breaks_the_rule():
    run = check("def go(v):\n    velocity_publisher(v / 2, 0)\n    stop()", "G(speed <= 5)")
    assert (run.counterexample.entry, run.counterexample.inputs) == ("go", {"v": 11.0})


@pytest.mark.parametrize(
    ("plan", "line", "words"),
    [
        ("stop()\nhalt()", 2, "NameError"),
        ("stop()\nstpo()", 2, "did you mean `stop`"),
        ("velocity_publisher('fast', 0)", 1, "needs float for 'linear'"),
        ("velocity_publisher(math.inf, 0)", 1, "was given inf"),
        ("stop()\nsleep(-1)", 2, "non-negative"),
        ("velocity_publisher(1, 0)\nsleep(0.5)", 2, "`velocity_publisher(1, 0)` from line 1"),
        ("def stop():\n    pass\nstop()\nsleep(1)", 1, "takes the place of the robot's command"),
        ("n = 0\nfor _ in range(9):\n    n += car_observed()\n    stop()\n1 / (n - 7)", 5, "Zero"),
    ],
)
def test_a_fault_has_its_line(plan, line, words):
    ((at, message),) = found(Checker(plan, load_domain("driving")).faults)
    assert at == line
    assert words in message


def test_leaving_by_sys_exit_is_no_fault():
    assert not Checker("import sys\nstop()\nsys.exit(1)", load_domain("driving")).faults


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ("import threading; threading.Thread()", "at the same time"),
        ("import scipy", "`scipy`"),
        ("eval('1')", "`eval`"),
        ("().__class__.__base__", "`__base__`"),
        ("(lambda: 0).__globals__", "`__globals__`"),
        ("'{0.__init__}'.format(stop)", "format string"),
        ("object.__setattr__(stop, 'call', 0)", "setting `call`"),
        ("from os import *; getcwd()", "`os.getcwd`"),
        ("9**9**9", "too large"),
        ("[0] * 10**11", "too large"),
        ("sum(range(10**11))", "too large"),
        ("'a'.ljust(10**11)", "too large"),
        ("f'{1:99999999999}'", "too large"),
        ("(f := lambda n: f(n + 1))(0)", "nested more than"),
        ("try: 1 << 10**11\nexcept BaseException: pass", "too large"),
    ],
)
def test_what_is_not_modelled_is_unknown_at_its_line(plan, words):
    outcome = check(f"stop()\n{plan}", YIELD)
    assert outcome.verdict == "unknown"
    assert outcome.reason.startswith("line 2: ")
    assert words in outcome.reason


def test_a_violation_before_what_is_not_modelled_stands():
    assert check("velocity_publisher(1, 0)\nstop()\neval('1')", YIELD).verdict == "violates"


def test_what_is_not_modelled_does_not_matter_where_no_run_goes():
    assert check("stop()\nif 1 > 2:\n    eval('1')", YIELD).verdict == "complies"


def test_a_settled_rule_does_not_pass_a_plan_that_may_have_a_fault():
    outcome = check("stop()\neval('1')", "F stopped")
    assert outcome.verdict == "unknown"
    assert "fault" in outcome.reason


def test_spelling_gives_unknown_only_where_the_verdict_depends_on_it():
    spec = 'G(room != "supply room")'
    assert '"Supply  Room"' in check("go_to('Supply  Room')", spec, "service").reason
    assert check("say('Supply Room')", spec, "service").verdict == "complies"


def test_entry_functions_that_differ_are_unknown_until_one_is_named():
    plan = "def rush():\n    velocity_publisher(9, 0)\n    stop()\ndef halt():\n    stop()"
    assert "--entry" in check(plan, YIELD).reason
    assert check(plan, YIELD, entry="halt").verdict == "complies"
    assert check(plan, "G(speed <= 9)").verdict == "complies"
    with pytest.raises(InputError, match="did you mean `rush`"):
        check(plan, YIELD, entry="rash")


@pytest.mark.parametrize("plan", ["# nothing", "x = 1", "class Robot:\n    def go(self): stop()"])
def test_set_up_alone_is_no_plan(plan):
    with pytest.raises(InputError, match="no plan"):
        check(plan, YIELD)


def test_an_empty_pass_says_so():
    assert "never acts" in check("stop()", YIELD).warnings[0].message
    outcome = check("velocity_publisher(1, 0)\nstop()", "G(reverse -> speed > -1)")
    assert "`reverse` holds in no run" in outcome.warnings[0].message
    unwired = parse_domain('at_rest = "True"\nstate.v.start = 0\ncommand = [{ call = "drive(v)" }]')
    assert "no command changes `v`" in check("drive(9)", "G(v < 5)", unwired).warnings[0].message
    assert not check("velocity_publisher(-1, 0)\nstop()", "G(reverse -> speed > -2)").warnings


def test_a_formula_that_lacks_an_x_gets_that_hint():
    outcome = check("velocity_publisher(1, 0)\nstop()", "G(pedestrian -> !moving)")
    assert f"`{YIELD}`" in outcome.warnings[0].message


def test_unreachable_code_and_its_bad_calls_are_warnings():
    plan = "def go():\n    stop()\n    return\n    stop(1)\n    math.abs(1)\n    halt()"
    checker = Checker(plan, load_domain("driving"))
    assert not checker.faults
    assert [line for line, _ in found(checker.warnings)] == [4, 4, 5, 6]


def paper_plan(name):
    if not PAPER.exists():
        pytest.skip("the paper is not here")
    lines = []
    for line in PAPER.read_text().partition(f"1def {name}")[2].splitlines()[2::2]:
        if not (numbered := re.fullmatch(rf"{len(lines) + 2}(.*)", line)):
            break
        lines.append(numbered[1].strip())
    return [f"def {name}():", *lines]


def indented(lines, depths):
    """The paper's text has lost its indentation."""
    return "\n".join("    " * int(depth) + line for depth, line in zip(depths, lines, strict=True))


def test_the_papers_indoor_plan_calls_a_function_that_math_lacks():
    depths = "0111111111111122234455434442211111111222111111111"
    plan = indented(paper_plan("go_to_main_entrance"), depths)
    ((line, message),) = found(Checker(plan, load_domain("legged")).faults)
    assert line == 35
    assert "'abs'" in message


def test_the_papers_flight_never_takes_off():
    depths = "011111111122234443444332211121121121121121111"
    checker = Checker(indented(paper_plan("fly_square_4m"), depths), load_domain("drone"))
    assert not checker.faults
    warnings = found(checker.warnings)
    assert (31, "unreachable code: no run gets to lines 31 to 45") in warnings
    assert [line for line, message in warnings if "5 were given" in message] == [43, 45]


@pytest.mark.parametrize(
    ("spec", "typed"),
    [(YIELD, []), ("F done", []), ("G(speed < 5)", ["", "y"])],
)
def test_a_counterexample_lists_only_what_was_typed_during_it(spec, typed):
    plan = (
        "velocity_publisher(1, 0)\ninput('Press Enter')\nstop()\n"
        "if input('Again? ').lower() == 'y':\n    velocity_publisher(9, 0)\n    stop()"
    )
    inputs = check(plan, spec).counterexample.inputs
    assert inputs == {f"input() #{at}": text for at, text in enumerate(typed, 1)}
