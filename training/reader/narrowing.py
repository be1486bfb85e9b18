"""Halves the feed-forward part of each encoder layer that is trained, which speeds up reading.

Neurons are dropped by the error that they leave once the others have been fitted to stand in for
them, as in Hassibi and Stork (1993), "Optimal Brain Surgeon".
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from training.reader.networks import Layer

NEURONS = 768
_BATCHES, _AT_A_TIME, _DAMPING = 60, 64, 0.01


class _Moments:
    """The mean and the covariance of what a module is given."""

    def __init__(self, module: nn.Linear) -> None:
        self._count = 0
        self._sum = torch.zeros(module.in_features).double()
        self._products = torch.zeros(module.in_features, module.in_features).double()
        self.hook = module.register_forward_pre_hook(self._add)

    def _add(self, _: nn.Module, given: tuple[Tensor]) -> None:
        rows = given[0].flatten(0, 1)
        self._count += len(rows)
        self._sum += rows.sum(0)
        self._products += rows.T @ rows

    def mean(self) -> Tensor:
        return self._sum / self._count

    def covariance(self) -> Tensor:
        return self._products / self._count - self.mean().outer(self.mean())


@torch.no_grad()
def narrow(networks: nn.Module, run_batch: Callable[[], object]) -> None:
    layers = (each for each in networks.eval().modules() if isinstance(each, Layer))
    trained = (layer for layer in layers if layer.up.weight.requires_grad)
    wide = {layer: _Moments(layer.down) for layer in trained if len(layer.up.weight) > NEURONS}
    for _ in range(_BATCHES if wide else 0):
        run_batch()
    for layer, moments in wide.items():
        moments.hook.remove()
        _drop_neurons(layer, moments.mean(), moments.covariance())


def _drop_neurons(layer: Layer, mean: Tensor, covariance: Tensor) -> None:
    covariance = covariance + _DAMPING * covariance.diag().mean() * torch.eye(len(mean))
    old, kept = layer.down.weight.double(), torch.arange(len(mean))
    while True:
        inverse = covariance[kept][:, kept].inverse()
        weight = old @ covariance[:, kept] @ inverse
        if len(kept) <= NEURONS:
            break
        harm = (weight * layer.norm.weight[:, None]).square().sum(0) / inverse.diag()
        kept = kept[harm.argsort()[_AT_A_TIME:]]
    layer.up.weight.data, layer.up.bias.data = layer.up.weight[kept], layer.up.bias[kept]
    layer.down.bias += old @ mean - weight @ mean[kept]
    layer.down.weight.data = weight.float()
