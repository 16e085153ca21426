"""The layers that the named networks need beyond those of torch.nn."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout with a generator of its own, so that sampling ε does not change the masks."""

    def __init__(self, rate: float, generator: torch.Generator | None) -> None:
        super().__init__()
        self.rate = rate
        self.generator = generator

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or self.rate == 0:
            return x
        device = self.generator.device if self.generator else x.device
        # Random numbers are the slow part on a CPU, so each 64-bit word serves four units.
        words = torch.empty(-(-x.numel() // 4), dtype=torch.int64, device=device)
        randoms = words.random_(-(2**63), None, generator=self.generator).view(torch.int16)
        mask = torch.empty_like(x, device=device)
        in_memory_order = mask.as_strided((x.numel(),), (1,))
        torch.ge(randoms[: x.numel()], round(self.rate * 2**16) - 2**15, out=in_memory_order)
        return x * mask.mul_(1 / (1 - self.rate)).to(x.device)

    def extra_repr(self) -> str:
        return f"rate={self.rate}"


class FlattenPixels(nn.Module):
    """Flatten (batch, C, H, W) in H, W, C order, which copies nothing when channels are last."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)


class BatchNorm(nn.BatchNorm2d):
    """Batch normalisation that uses its running statistics if a batch has one value per channel.

    That happens when an epoch's last batch is one example, pooled down to one pixel.
    """

    def forward(self, input: Tensor) -> Tensor:
        use_batch = self.training and input.numel() > self.num_features
        statistics = self.running_mean, self.running_var
        return nn.functional.batch_norm(input, *statistics, self.weight, self.bias, use_batch, 0.3)


class Whitening(nn.Module):
    """Sums and differences over 2×2 pixels and the colours, each normalised and split by sign.

    In photographs they are nearly uncorrelated, which speeds the next layer's learning.
    """

    filters: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        pair = torch.tensor([[1.0, 1], [1, -1]])
        opponent = torch.tensor([[1.0, 1, 1], [1, 0, -1], [1, -2, 1]])
        colours = opponent if channels == 3 else torch.eye(channels)
        filters = torch.einsum("ac,by,dx->abdcyx", colours, pair, pair)
        self.register_buffer("filters", filters.reshape(4 * channels, channels, 2, 2))
        self.norm = BatchNorm(4 * channels)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(nn.functional.conv2d(x - 0.5, self.filters))
        return torch.cat([x, -x], dim=1).relu_()


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        change: Tensor = super().forward(input)
        return input + change


class MeanOverPixels(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return x.mean(dim=(2, 3))


class UnitReLU(nn.Module):
    """The end of the paper's zero-shot head: ReLU, then each row scaled to unit length."""

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.normalize(x.relu(), dim=1)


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
