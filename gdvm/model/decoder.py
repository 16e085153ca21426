"""The small network that rebuilds an input from z."""

import math

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

VECTOR_VARIANCE = 0.1
"""The variance of p(x|z) in each feature of a vector. Features have a variance near 1."""


class Decoder(nn.Module):
    """z → p(x|z), for inputs of this shape: Bernoulli for an image, Gaussian for a vector.

    An image has shape (channels, height, width), and pixels from 0 to 1.
    """

    def __init__(self, latent_dim: int, shape: tuple[int, ...], hidden: int = 128) -> None:
        super().__init__()
        self.is_for_images = len(shape) == 3
        self.layers = nn.Sequential(
            nn.Linear(latent_dim, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, hidden),
            nn.ReLU(inplace=True),
            nn.Linear(hidden, math.prod(shape)),
            nn.Unflatten(1, shape),
        )

    def forward(self, z: Tensor) -> Tensor:
        """The mean of p(x|z), which is the reconstruction: (batch, *shape)."""
        outputs: Tensor = self.layers(z)
        return outputs.sigmoid() if self.is_for_images else outputs

    def error(self, z: Tensor, x: Tensor) -> Tensor:
        """−log p(x|z) in nats, summed over the pixels or features and averaged over the batch.

        For vectors, the Gaussian's constant is left out.
        """
        outputs: Tensor = self.layers(z)
        if self.is_for_images:
            return binary_cross_entropy_with_logits(outputs, x, reduction="sum") / len(x)
        return (outputs - x).square().sum() / (2 * VECTOR_VARIANCE * len(x))
