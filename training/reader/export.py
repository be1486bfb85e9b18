"""Writes the trained networks into the package, as ONNX with 8-bit encoders."""

import json
import tempfile
import warnings
from collections import defaultdict
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from repv.rules.composer import STATE_SIZE
from repv.rules.encoder import WEIGHTS, WIDTH
from repv.rules.lexicon import CLUES
from repv.rules.literals import FORMS
from repv.rules.proofreading import WORD_COUNTS
from repv.rules.views import SMALL, VIEWS
from training.reader.corpus import Marked
from training.reader.networks import BASE_MODEL
from training.reader.routes import write_routes

_COUNTED_ROUTES = 2000  # enough for their words to be known, and too few to swamp the others


def write_pieces() -> None:
    """The base model's vocabulary, and its table of word pieces."""
    numbers = AutoTokenizer.from_pretrained(BASE_MODEL).get_vocab()
    pieces = "".join(f"{piece}\n" for piece in sorted(numbers, key=numbers.get))
    (WEIGHTS / "vocab.txt").write_text(pieces, encoding="utf-8")
    vectors = AutoModel.from_pretrained(BASE_MODEL).get_input_embeddings().weight.detach().numpy()
    table = np.zeros(len(vectors), [("vector", np.int8, WIDTH), ("scale", np.float32)])
    table["scale"] = abs(vectors).max(1) / 127
    table["vector"] = np.round(vectors / table["scale"][:, None])
    np.save(WEIGHTS / "pieces.npy", table)


class _Input(NamedTuple):
    """A name in `shape` stands for a size that varies."""

    shape: tuple[int | str, ...]
    kind: torch.dtype = torch.float32

    def sample(self) -> Tensor:
        return torch.ones(
            [len(n) if isinstance(n, str) else n for n in self.shape], dtype=self.kind
        )


_STATES = 2 * WIDTH + SMALL + VIEWS


def _views(texts: str, pieces: str) -> list[_Input]:
    each_piece = [_Input((texts, pieces, size)) for size in (WIDTH, WIDTH, SMALL, VIEWS)]
    return [*each_piece, _Input((texts, pieces)), _Input((texts, _STATES))]


def _encoder(rows: int | str) -> list[_Input]:
    return [_Input((rows, "cells", WIDTH)), _Input((4, rows, "cells"), torch.int64)]


_INPUTS: dict[str, list] = {
    "parser": _encoder(1),
    "marker": _encoder(1),
    "composer": [
        _Input((1, "pieces", STATE_SIZE)),
        _Input((1, 1, "slots", STATE_SIZE)),
        _Input((1, 1, "slots", 1)),
        _Input(("beam", 1, 2), torch.int64),
        _Input(("beam", 1, 3, "slots")),
        _Input(("beam", 1, 2 * STATE_SIZE)),
    ],
    "grounder": _encoder("rows"),
    "matcher": [
        _views("phrases", "short"),
        _views("entries", "long"),
        _Input((1, "pieces", _STATES)),
        _Input((1, "pieces")),
        _Input(("phrases", "pieces")),
        _Input(("entries", "entries"), torch.bool),
        _Input(("phrases", "entries", CLUES)),
        _Input(("phrases", "entries", len(FORMS)), torch.bool),
    ],
}


def export(networks: nn.ModuleDict) -> None:
    for name, network in networks.eval().items():
        given = _INPUTS[name]
        flat = [one for each in given for one in (each if isinstance(each, list) else [each])]
        axes = {
            f"in{at}": {axis: size for axis, size in enumerate(each.shape) if isinstance(size, str)}
            for at, each in enumerate(flat)
        }
        samples = tuple(
            [*map(_Input.sample, each)] if isinstance(each, list) else each.sample()
            for each in given
        )
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            exact, small = Path(folder) / "exact.onnx", Path(folder) / "small.onnx"
            torch.onnx.export(
                network, samples, exact, input_names=list(axes), dynamic_axes=axes, dynamo=False
            )
            # Seven bits, since eight can overflow on processors that have AVX2 but not VNNI.
            quantize_dynamic(exact, small, ["MatMul", "Gemm"], per_channel=True, reduce_range=True)
            _fuse(small, WEIGHTS / f"{name}.onnx")


def _fuse(source: Path, target: Path) -> None:
    """Optimises the graph for any CPU, which would otherwise be done at each load."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(target)
    # This fused operator takes longer than the two that it replaces.
    slower = {"SkipLayerNormFusion"}
    onnxruntime.InferenceSession(
        source, options, ["CPUExecutionProvider"], disabled_optimizers=slower
    )
    # The runtime lists every set of operators that it has, and an older one refuses newer sets.
    model = onnx.load(target)
    used = [each for each in model.opset_import if each.domain in ("", "com.microsoft")]
    del model.opset_import[:]
    model.opset_import.extend(used)
    onnx.save(model, target)


def write_word_counts(corpus: list[Marked]) -> None:
    counts: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    written = (rule for rule in corpus if not rule.filled)
    for rule in chain(written, islice(write_routes(), _COUNTED_ROUTES)):
        inside = {at for span in rule.spans for at in range(*span)}
        for at, word in enumerate(rule.words):
            counts[word.form][0] += 1
            counts[word.form][1] += at not in inside
    # The rarest include the writers' own slips.
    common = {word: pair for word, pair in sorted(counts.items()) if pair[0] > 3 or pair[1] > 1}
    WORD_COUNTS.write_text(json.dumps(common, separators=(",", ":")) + "\n", encoding="utf-8")
