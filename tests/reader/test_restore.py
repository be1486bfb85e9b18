"""The shipped weights can be trained further."""

import numpy as np

from repv.rules.encoder import alone, embed, run, to_text
from tests.needs import needs


def test_every_network_is_restored_and_the_parser_tags_as_it_did():
    needs("onnx", "torch", "transformers")
    import torch

    from training.reader.restore import restore
    from training.reader.train_grounder import new_grounder
    from training.reader.train_parser import new_parser

    restore(new_grounder())
    rows = alone(to_text(["never", "reverse", "near", "a", "pedestrian"]))
    parser = restore(new_parser()).eval()["parser"]
    _, restored = parser(torch.from_numpy(embed(rows[0])), torch.from_numpy(rows))
    _, shipped = run("parser", embed(rows[0]), rows)
    assert np.corrcoef(restored.detach().flatten(), shipped.flatten())[0, 1] > 0.99
