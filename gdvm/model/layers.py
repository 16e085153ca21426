"""Building blocks that keep the arms of a comparison paired, and fast."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout with a generator of its own, so that drawing ε cannot shift the masks."""

    def __init__(self, rate: float, generator: torch.Generator | None) -> None:
        super().__init__()
        self.rate = rate
        self.generator = generator

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or self.rate == 0:
            return x
        keep = torch.rand(x.shape, generator=self.generator, device=x.device) >= self.rate
        return x * keep / (1 - self.rate)

    def extra_repr(self) -> str:
        return f"rate={self.rate}"


class FlattenPixels(nn.Module):
    """Flatten (batch, C, H, W) in H, W, C order, which copies nothing when channels are last."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)


class Trunk(nn.Sequential):
    """Layers that may compute in bfloat16. μ, σ and the loss after them stay in float32."""

    in_bfloat16 = False

    def forward(self, input: Tensor) -> Tensor:
        if not self.in_bfloat16:
            features: Tensor = super().forward(input)
            return features
        with torch.autocast(input.device.type, torch.bfloat16):
            features = super().forward(input)
        return features.float()
