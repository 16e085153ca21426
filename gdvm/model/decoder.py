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

    def __init__(
        self, latent_dim: int, shape: tuple[int, ...], hidden: int = 128, leak: float = 0.1
    ) -> None:
        """`leak` is the ReLUs' slope below 0. Without it, all of a VAE's may die at the start."""
        super().__init__()
        self.is_for_images = len(shape) == 3
        self.layers = nn.Sequential(
            nn.Linear(latent_dim, hidden),
            nn.LeakyReLU(leak, inplace=True),
            nn.Linear(hidden, hidden),
            nn.LeakyReLU(leak, inplace=True),
            nn.Linear(hidden, math.prod(shape)),
            nn.Unflatten(1, shape),
        )

    def start_at_mean(self, x: Tensor) -> None:
        """Begin by rebuilding the mean of these inputs.

        Otherwise the first steps use z to darken the whole image, and kill the encoder's ReLUs.
        """
        mean = x.mean(dim=0).flatten()
        bias = self.layers[-2].get_parameter("bias")
        bias.data.copy_(mean.logit(1e-3) if self.is_for_images else mean)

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
