"""The training loop that both networks use."""

import time
from collections.abc import Callable

import torch
from torch import Tensor, nn

from training.reader.narrowing import narrow


def fit(
    networks: nn.ModuleDict, losses: Callable[[], dict[str, Tensor]], steps: int, rate: float
) -> None:
    """`rate` is for the pretrained encoder's top layer. What starts from nothing learns faster."""
    narrow(networks, losses)
    groups = []
    for name, parameter in networks.named_parameters():
        pretrained = ".encoder." in name
        layer = int(name.split(".layers.")[1][0]) if ".layers." in name else 0
        own = rate * 0.85 ** (5 - layer) if pretrained else 2 * rate if ".layer." in name else 1e-3
        groups.append({"params": [parameter], "lr": own})
    optimizer = torch.optim.AdamW(groups, weight_decay=0.02, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 60, 1, 1.5 * (1 - step / steps))
    )
    # Without instructions for it, bfloat16 is many times slower than single precision.
    halved = torch.cpu.get_capabilities().get("avx512_bf16", False)
    networks.train()
    recent: dict[str, float] = {}
    for step in range(1, steps + 1):
        with torch.autocast("cpu", torch.bfloat16, halved):
            parts = losses()
        sum(parts.values()).backward()
        nn.utils.clip_grad_norm_(networks.parameters(), 2.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        recent = {name: recent.get(name, 0) + loss.item() / 100 for name, loss in parts.items()}
        if step % 100 == 0:
            report = ", ".join(f"{name} {loss:.3f}" for name, loss in recent.items())
            print(f"step {step} of {steps}, {time.process_time():.0f} s: {report}", flush=True)
            recent = {}
    networks.eval()
