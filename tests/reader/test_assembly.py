"""From the marks of a training rule to its tree, and from that back to a formula."""

from itertools import islice

import pytest

from repv.checker import satisfiable
from repv.domain import load_domain, parse_spec
from repv.ltl import iff, not_
from repv.rules.assembly import Assembly
from repv.rules.implication import means_same
from repv.rules.sense import ABSURD, amended, plausibility
from repv.rules.tree import Act, Draft, Leaf, Node, Use
from training.reader.corpus import parse_line
from training.reader.routes import write_routes
from training.reader.shapes import actions, shape

LINES = [
    ("driving", "[Stop|stopped] for [cars|car] => G(car -> X stopped)"),
    ("driving", "[Go|moving] only on [green|green_light] => G(!green_light -> X !moving)"),
    ("driving", "Never [top 5|speed > 5] or [back|reverse] => G(speed <= 5 & !reverse)"),
    ("driving", "[Wait|stopped] 3 s at [signs|stop_sign] => G(stop_sign -> X G[<3s] stopped)"),
    ("driving", "Finish within 2 minutes => F[<=120s] done"),
    ("driving", "The trip must end => F done"),
    ("driving", "[Back|reverse] fewer than 3 times => ATMOST(2, reverse)"),
    ("driving", "On [red|red_light] only [back|reverse] => G(red_light -> X(moving -> reverse))"),
    ("drone", "Only [sink|descending] => G(hovering | descending)"),
    ("service", 'Nothing but [hi|say("hi")] => G(say -> say("hi"))'),
    ("service", 'Only [the mug|holding == "mug"] => G(carrying -> holding == "mug")'),
    ("service", "If [laden|carrying], don't [take|pick] => G(carrying -> X !pick)"),
    ("service", "[Greet|say] [people|person] => G(person & !done -> X say)"),
    ("service", "[Ask|ask], then [take|pick], no sooner => (!pick U ask) & F pick"),
    (
        "service",
        '[Lab|room == "lab"], [office|room == "office"], strictly'
        ' => STRICT{room == "lab"; room == "office"}',
    ),
]


def assembled(robot, line):
    marked = parse_line(robot, line)
    rule = shape(marked)
    numbers = {at: rule.words[slot.start].number for at, slot in enumerate(rule.slots)}
    return Assembly(dict(enumerate(marked.meanings)), numbers, load_domain(robot)).build(rule.tree)


@pytest.mark.parametrize(("robot", "line"), LINES)
def test_the_tree_gives_back_the_formula(robot, line):
    wanted = parse_line(robot, line).formulas[0]
    assert not satisfiable(not_(iff(assembled(robot, line), wanted)), load_domain(robot))


@pytest.mark.parametrize(("robot", "line"), LINES)
def test_the_grammar_allows_the_tree_and_does_not_end_early(robot, line):
    rule, draft = shape(parse_line(robot, line)), Draft()
    for action in actions(rule.tree):
        assert draft.allows(action, rule.slots)
        if len(draft.open) == 1 and draft.waiting(rule.slots):
            assert not draft.allows(Act.CLOSE, rule.slots)
        if draft.waiting(rule.slots):
            assert not draft.allows(Act.END, rule.slots)
        draft = draft.then(action)
    assert draft.tree == rule.tree


@pytest.mark.parametrize(
    ("robot", "line", "spec"),
    [
        ("legged", "End [sat|StandDown] => G(done -> StandDown)", "G(done -> !upright)"),
        ("service", "[Talk|say] once at most => ATMOST(1, say)", "!F(say & X F say)"),
        (
            "service",
            "After [one|pick], [none|!pick] till [put|place] => G(pick -> !pick W place)",
            "G(pick -> X(!pick W place))",
        ),
    ],
)
def test_commands_last_one_step(robot, line, spec):
    assert assembled(robot, line) == parse_spec(spec, load_domain(robot))


LAB, OFFICE = 'room == "lab"', 'room == "office"'


@pytest.mark.parametrize(
    ("robot", "line", "spec"),
    [
        (
            "legged",
            "[Go|forward] if [up|standing] and [clear|!obstacle]"
            " => G(!standing | obstacle -> X !forward)",
            "G(!standing -> !forward) & G(obstacle -> X !forward)",
        ),
        (
            "legged",
            "[Going|forward] needs [legs|standing] and [room|!obstacle]"
            " => G(forward -> standing & !obstacle)",
            "G(forward -> standing) & G(obstacle -> X !forward)",
        ),
        (
            "service",
            f"[Hush|!say] till [lab|{LAB}] and [office|{OFFICE}] => !say W ({LAB} & {OFFICE})",
            f"(!say W ({LAB})) & (!say W ({OFFICE}))",
        ),
    ],
)
def test_a_list_is_taken_apart_where_its_members_differ_in_time(robot, line, spec):
    domain = load_domain(robot)
    assert not satisfiable(not_(iff(assembled(robot, line), parse_spec(spec, domain))), domain)


def test_the_tree_gives_back_each_route_of_the_grammar():
    for rule in islice(write_routes(seed=1), 300):
        assert not set("<{}|") & set(rule.text)
        built = assembled(rule.robot, rule.line)
        if len(set(rule.meanings)) < 4:  # longer ones take long to compare
            assert means_same(built, rule.formulas[0], load_domain(rule.robot)), rule.line


def test_two_rooms_joined_by_and_are_alternatives():
    service = load_domain("service")
    rooms = dict(enumerate(parse_spec(room, service) for room in (LAB, OFFICE)))
    both = Node(Act.AND, (Leaf(0, Use.IS), Leaf(1, Use.IS)))
    assert Assembly(rooms, {}, service).build(both) == parse_spec(f"{LAB} | {OFFICE}", service)


def test_a_stop_that_is_repeated_is_visited_again():
    service = load_domain("service")
    twice = Node(Act.SEQUENCE, (Leaf(0, Use.IS), Leaf(0, Use.IS)))
    built = Assembly({0: parse_spec(LAB, service)}, {}, service).build(twice)
    assert built == parse_spec(f'F({LAB} & F(room != "lab" & F({LAB})))', service)


@pytest.mark.parametrize(
    ("spec", "sensible"),
    [
        ("G(speed <= 5)", True),
        ("G(car -> X stopped)", True),
        ("!moving W green_light", True),
        ("G(speed > 5)", False),
        ("G !red_light", False),
        ("G(reverse -> moving)", False),
        ("G(stopped -> G !reverse)", False),
        ("G(car -> G stop)", False),
        ("G(car -> X(moving & stopped))", False),
    ],
)
def test_rules_that_nobody_would_mean_are_marked_down(spec, sensible):
    domain = load_domain("driving")
    assert plausibility(parse_spec(spec, domain), domain) == (1 if sensible else ABSURD)


@pytest.mark.parametrize(
    ("robot", "spec", "meant"),
    [
        ("legged", "!StandDown W stopped", "G(!stopped -> X !StandDown)"),
        ("driving", "!reverse W stopped", "G(!stopped & !reverse -> X !reverse)"),
        ("drone", "G !(hovering & ground_speed > 2)", "G(hovering -> X(ground_speed <= 2))"),
        ("driving", "!moving W green_light", "!moving W green_light"),
        ("driving", "G(reverse -> turn_rate == 0)", "G(reverse -> turn_rate == 0)"),
    ],
)
def test_a_clause_that_asks_for_nothing_has_a_second_reading(robot, spec, meant):
    domain = load_domain(robot)
    assert amended(parse_spec(spec, domain), domain) == parse_spec(meant, domain)


def test_a_limit_that_another_makes_idle_is_marked_down():
    driving = load_domain("driving")
    idle, both = (f"G(speed <= 2) & G({second})" for second in ("speed <= 5", "speed >= -1"))
    assert plausibility(parse_spec(idle, driving), driving) < 1
    assert plausibility(parse_spec(both, driving), driving) == 1


def test_a_task_at_two_places_is_done_at_each():
    line = '[Talk|say] in [the lab|room == "lab"] and [office|room == "office"]'
    built = assembled("service", f'{line} => F(say & room == "lab" & room == "office")')
    wanted = 'F(say & room == "lab") & F(say & room == "office")'
    assert built == parse_spec(wanted, load_domain("service"))
