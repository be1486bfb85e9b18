"""Runs the reader's networks: two fine-tuned MiniLMs that share one table of word pieces."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import BertWordPieceTokenizer

Array = NDArray[Any]
WEIGHTS = Path(__file__).parent / "weights"
MAX_PIECES, WIDTH = 192, 384
NEVER = -1e4  # a score that rules a choice out
_FIRST, _LAST, _UNKNOWN = 101, 102, 100
_ROW = 48
_INPUTS = [f"in{at}" for at in range(32)]


class Text(NamedTuple):
    """Word `i` is `pieces[starts[i]:starts[i + 1]]`. `marks` has one code for each piece."""

    pieces: list[int]
    starts: list[int]
    marks: list[int]


class Packed(NamedTuple):
    """Several texts laid end to end in rows, so that little is spent on padding.

    `rows` holds the piece, position, text number and mark of each cell. `cells[t]` gives the cells
    of text `t` in the flattened rows, where `mask[t]` is 1. Elsewhere it repeats the text's first
    cell, which leaves a maximum over them as it is.
    """

    rows: Array
    cells: Array
    mask: Array


@cache
def _tokenizer() -> BertWordPieceTokenizer:
    return BertWordPieceTokenizer(str(WEIGHTS / "vocab.txt"))


@lru_cache(maxsize=32768)
def word_pieces(form: str) -> tuple[int, ...]:
    return tuple(_tokenizer().encode(form, add_special_tokens=False).ids[:6] or [_UNKNOWN])


def to_text(forms: Sequence[str], marks: Sequence[int] = ()) -> Text:
    text = Text([_FIRST], [], [0])
    for at, form in enumerate(forms):
        pieces = word_pieces(form)
        text.starts.append(len(text.pieces))
        text.pieces.extend(pieces)
        text.marks.extend([marks[at] if marks else 0] * len(pieces))
    text.starts.append(len(text.pieces))
    text.pieces.append(_LAST)
    text.marks.append(0)
    return text


def alone(text: Text) -> Array:
    """The `rows` of one text."""
    return np.array(_cells(text, 1), np.int64)[:, None]


def _cells(text: Text, number: int) -> tuple[list[int], ...]:
    length = len(text.pieces)
    return text.pieces, [*range(length)], [number] * length, text.marks


def pack(texts: Sequence[Text]) -> Packed:
    lengths = [len(text.pieces) for text in texts]
    longest, total = max(lengths), sum(lengths)
    width = total if total <= 2 * _ROW else max(longest, _ROW)
    filled: list[int] = []
    starts = [0] * len(texts)
    for number in sorted(range(len(texts)), key=lambda number: -lengths[number]):
        fits = (row for row, cells in enumerate(filled) if cells + lengths[number] <= width)
        row = next(fits, len(filled))
        filled += [0] * (row == len(filled))
        starts[number] = row * width + filled[row]
        filled[row] += lengths[number]
    rows = [[0] * (len(filled) * width) for _ in range(4)]
    index, mask = [], []
    for number, (text, start, length) in enumerate(zip(texts, starts, lengths, strict=True), 1):
        for field, content in zip(rows, _cells(text, number), strict=True):
            field[start : start + length] = content
        index.append([*range(start, start + length), *[start] * (longest - length)])
        mask.append([1] * length + [0] * (longest - length))
    cells = np.array(rows, np.int64).reshape(4, -1, width)
    return Packed(cells, np.array(index), np.array(mask, np.float32))


@cache
def _table() -> Array:
    return np.asarray(np.load(WEIGHTS / "pieces.npy", mmap_mode="r"))


def embed(pieces: Array) -> Array:
    """The pieces' vectors. The table keeps each as 8-bit numbers and one scale."""
    rows = _table().take(pieces)
    vectors: Array = rows["vector"] * rows["scale"][..., None]
    return vectors


@cache
def _session(name: str) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # the shapes differ from call to call
    # The graphs were optimised when they were exported.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    path = str(WEIGHTS / f"{name}.onnx")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def run(name: str, *inputs: Array) -> list[Array]:
    outputs: list[Array] = _session(name).run(None, dict(zip(_INPUTS, inputs, strict=False)))
    return outputs


def encode(texts: Sequence[Text]) -> tuple[Array, Array]:
    """The grounder's output for each piece of each text, and the mask of the real pieces."""
    packed = pack(texts)
    (states,) = run("grounder", embed(packed.rows[0]), packed.rows)
    return states.take(packed.cells, 0), packed.mask


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(-1, keepdims=True)
    result: Array = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return result
