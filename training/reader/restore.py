"""Reads the shipped weights back into torch, so that training can go on from them."""

import re

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import nn

from repv.rules.encoder import WEIGHTS


def restore(networks: nn.ModuleDict) -> nn.ModuleDict:
    """Matrices come back as they were rounded. What is never trained keeps its exact values."""
    for name, network in networks.items():
        graph = onnx.load(WEIGHTS / f"{name}.onnx").graph
        stored = {each.name: torch.tensor(to_array(each)) for each in graph.initializer}
        for node in graph.node:
            matrix = next((x for x in node.input if x in stored and x.endswith("_quantized")), None)
            if matrix:
                # The exporter may rename a layer's matrix. Then its bias or its node has the name.
                named = (re.match(r"(.+)\.(weight|bias)", x) for x in node.input if x in stored)
                layer = next((found[1] for found in named if found), node.name.split("/")[1])
                scale = stored[matrix.replace("_quantized", "_scale")]
                stored[f"{layer}.weight"] = (stored[matrix] * scale).T
        for key, parameter in network.named_parameters():
            if parameter.requires_grad:
                parameter.data = stored[key].contiguous()  # it may have been narrowed
    return networks
