"""A narrowed layer gives nearly what the wide one did."""

from tests.needs import needs


def test_a_layer_keeps_its_output_on_the_text_that_it_was_narrowed_for():
    needs("torch", "transformers")
    import torch

    from repv.rules.encoder import to_text
    from training.reader.narrowing import NEURONS, narrow
    from training.reader.networks import Encoder, packed

    encoder = Encoder()
    del encoder.layers[2:]
    encoder.layers[0].requires_grad_(False)
    rules = ["never reverse near a pedestrian", "stop at a red light and wait for green"]
    vectors, rows, *_ = packed([to_text(rule.split()) for rule in rules])
    before = encoder(vectors, rows)
    narrow(encoder, lambda: encoder(vectors, rows))
    assert [len(layer.up.weight) for layer in encoder.layers] == [2 * NEURONS, NEURONS]
    assert torch.cosine_similarity(encoder(vectors, rows), before, dim=-1).min() > 0.999
