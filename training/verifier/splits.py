"""Which rules train the shipped verifier, and which calibrate it. The reader has seen none."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import loky

from repv.domain import load_domain
from repv.evaluation.cases import Plans, read_labelled
from repv.evaluation.training import gather
from repv.interpret import ReadingInterpreter
from repv.latent import Origin, Sample, reader_digest
from repv.latent.encoders import PieceEncoder
from repv.models.cache import DiskCache, fingerprint
from training.verifier.cases import (
    DEVELOPMENT,
    Rule,
    balanced,
    corpus_rules,
    round_rules,
    written_plans,
)

_ROUNDS = Path(__file__).parent / "rounds"
# The reader was improved by studying its errors on these, so it does too well on them to calibrate.
STUDIED = [DEVELOPMENT, *(_ROUNDS / str(number) for number in (2, 3, 4, 5, 6, 7, 10))]
BLIND = [_ROUNDS / str(number) for number in (8, 9, 11, 12)]
_CORPUS_RULES = 600
# Labels do not depend on the reader, so they are kept from one rebuild to the next.
_LABELS = DiskCache(Path(__file__).parents[2] / "build" / "verifier")
_PATIENCE = 0.2


class Job(NamedTuple):
    """Rules for one robot, and the plans that were written for it."""

    rules: list[Rule]
    written: list[str]


def gather_samples() -> tuple[Origin, list[Sample], list[Sample]]:
    """What the verifier is for, its training samples, and its calibration samples."""
    training, calibration = training_jobs(), round_jobs(BLIND)
    with loky.ProcessPoolExecutor(env={"OMP_NUM_THREADS": "1"}) as workers:
        running = [workers.map(_samples, jobs) for jobs in (training, calibration)]
        halves = [[sample for found in half for sample in found] for half in running]
    domains = sorted({load_domain(job.rules[0].domain).name for job in training})
    names = ReadingInterpreter().name, True, PieceEncoder.name
    return Origin(*names, reader_digest(), domains), *halves


def training_jobs() -> list[Job]:
    # By a checksum, so that a rule added to the corpus displaces one at most.
    drawn = sorted(corpus_rules(), key=lambda rule: zlib.crc32(rule.text[::-1].encode()))
    return [*_by_robot(drawn[:_CORPUS_RULES], DEVELOPMENT), *round_jobs(STUDIED)]


def round_jobs(folders: list[Path]) -> list[Job]:
    return [job for folder in folders for job in _by_robot(round_rules(folder), folder)]


def _by_robot(rules: list[Rule], folder: Path) -> Iterator[Job]:
    groups, written = defaultdict(list), written_plans(*dict.fromkeys([DEVELOPMENT, folder]))
    for rule in rules:
        groups[rule.domain].append(rule)
    return (Job(group, written[domain]) for domain, group in groups.items())


def label(job: Job) -> list[dict]:
    domain, pool = job.rules[0].domain, fingerprint(job.written)
    keys = {rule.text: (Path(domain).stem, rule.text, rule.specs, pool) for rule in job.rules}
    cases = {text: _LABELS.get(key, list[dict]) for text, key in keys.items()}
    new = [rule for rule in job.rules if cases[rule.text] is None]
    rows = list(balanced(new, {domain: job.written}, _PATIENCE))
    for rule in new:
        cases[rule.text] = [row for row in rows if row["rule"] == rule.text]
        _LABELS.put(keys[rule.text], cases[rule.text])
    return [row | {"domain": domain} for found in cases.values() for row in found]


def _samples(job: Job) -> list[Sample]:
    # Plan by plan, so that few automata are alive at once.
    plans, rows = Plans(1), sorted(label(job), key=lambda row: row["plan"])
    cases = read_labelled(rows, plans).cases if rows else []
    return gather(cases, ReadingInterpreter(), PieceEncoder(), plans)
