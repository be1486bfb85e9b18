"""`repv read` and `repv.read`. A scripted chat model supplies the readings where they matter."""

import json

import pytest

import repv as library
from repv.domain import load_domain
from repv.ltl import parse
from repv.rules.contrast import Conflict, conflicts, contrast
from repv.rules.rulefile import load_rules
from tests.commands import CAREFUL, RASH, YIELD, objects, repv
from tests.scripted_server import ScriptedServer, completion

DRIVING = load_domain("driving")
NOW, SOME_DAY = "G(stop_sign -> X stopped)", "G(stop_sign -> F stopped)"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REPV_CACHE", str(tmp_path / "cache"))


def read_with(server, *arguments):
    return repv("read", "--domain", "driving", "--model", "m", "--server", server.url, *arguments)


def test_the_default_reader():
    [best, *_] = library.read("Never drive backwards.", "driving").readings
    assert best.english == "at every step, the forward speed is at least 0 m/s"
    assert not library.read("Keep the battery above 20 percent.", "driving")


def test_a_run_tells_a_rival_apart():
    with ScriptedServer(f"Here you are:\n```\n1. {NOW}\n2. {SOME_DAY}\n```") as server:
        text = read_with(server, "Stop at signs.").stdout
        [found] = objects(read_with(server, "Stop at signs.", "--json").stdout)
    assert [each["formula"] for each in found["readings"]] == [NOW, SOME_DAY]
    assert "This run keeps 2 and breaks 1" in text
    first, second, *_ = found["readings"][1]["contrast"]["steps"]
    assert "there is a stop sign" in first
    assert "the vehicle is not stopped" in second
    assert len(server.requests) == 1  # the second command found the answer on disk


def test_readings_that_mean_the_same_are_one():
    with ScriptedServer(f"{NOW}\n{SOME_DAY}\nG(stop_sign -> X !moving)") as server:
        [found] = objects(read_with(server, "Stop at signs.", "--json").stdout)
    assert [each["formula"] for each in found["readings"]] == [NOW, SOME_DAY]


def test_formulas_that_mean_the_same_have_no_contrast():
    assert contrast(parse("G stopped"), parse("G !moving"), DRIVING) is None


def test_an_unsure_reading_is_pinned_only_when_chosen():
    with ScriptedServer(f"{NOW}\n{SOME_DAY}") as server:
        for choice, status, formula in [
            ((), 3, None),
            (("--choose", 3), 2, None),
            (("--choose", 2), 0, parse(SOME_DAY)),
            ((), 0, parse(SOME_DAY)),
            (("--choose", 1), 0, parse(NOW)),
        ]:
            assert read_with(server, "Stop.", "--pin", "r.toml", *choice).exit_code == status
            assert [rule.formula for rule in load_rules("r.toml", DRIVING)] == [formula]


def test_a_pinned_rule_gives_proofs():
    with ScriptedServer(YIELD) as server:
        assert read_with(server, "Be kind.", "--pin", "r.toml").exit_code == 0
    done = repv("check", "--domain", "driving", "--rules", "r.toml", "--json", stdin=RASH)
    assert json.loads(done.stdout).items() >= {"verdict": "violates", "basis": "proof"}.items()


def test_the_model_is_asked_once_and_never_sees_a_plan(tmp_path):
    (tmp_path / "a.py").write_text(CAREFUL + "# secret\n")
    (tmp_path / "b.py").write_text(RASH + "# secret\n")
    with ScriptedServer(YIELD) as server:
        model = ("--model", "m", "--server", server.url)
        done = repv(
            "check", "a.py", "b.py", "--domain", "driving", "--rule", "Be kind.", *model, "--json"
        )
    assert [each["verdict"] for each in objects(done.stdout)] == ["complies", "violates"]
    assert len(server.requests) == 1
    assert "secret" not in json.dumps(server.requests)


def test_a_formula_that_does_not_fit_is_sent_back():
    with ScriptedServer("G(pedestrians -> X !moving)", YIELD) as server:
        found = library.read("Be kind.", "driving", model="m", server=server.url)
    assert [each.formula for each in found.readings] == [YIELD]
    assert "did you mean `pedestrian`" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        "CANNOT: in the rain",
        "Sure, that is a good rule!",
        f"{YIELD}\nG(raining -> X stopped)",
        "G(moving -> moving)",
        completion(YIELD, finish="length"),
    ],
)
def test_what_cannot_be_used_is_refused(reply):
    with ScriptedServer(reply) as server:
        done = read_with(server, "Stop in the rain.")
    assert (done.exit_code, "in the rain" in done.stdout.partition("not read:")[2]) == (3, True)


@pytest.mark.parametrize(
    ("specs", "found"),
    [
        ([YIELD, NOW, "G(speed <= 5)", "F moving"], []),
        (["G(speed < 3)", YIELD, "F(speed > 5)"], [Conflict((0, 2))]),
        (["G(moving & stopped)", YIELD], [Conflict((0,))]),
        (
            [YIELD, "G(green_light -> X moving)"],
            [Conflict((0, 1), "a pedestrian is in the way and the traffic light is green")],
        ),
        (["G !reverse", "G(stop_sign -> X reverse)"], [Conflict((0, 1), "there is a stop sign")]),
        # The domain assumes that the light is never both.
        (["G(red_light -> X stopped)", "G(green_light -> X moving)"], []),
    ],
)
def test_conflicts(specs, found):
    assert conflicts(list(map(parse, specs)), DRIVING) == found


def test_a_conflict_fails_the_command():
    done = repv("read", "--domain", "driving", "--spec", "G stopped", "--spec", "F reverse")
    assert (done.exit_code, "conflict: no plan can keep" in done.stderr) == (1, True)
