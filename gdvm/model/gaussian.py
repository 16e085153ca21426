"""The Gaussian layer, which turns features into the distribution N(μ, σ²) of z."""

import torch
from torch import Tensor, nn

from gdvm.errors import InputError, check_choice, check_number

# σ stays between about 3e-7 and 150, so exp() neither overflows nor underflows.
LOG_VAR_RANGE = (-30.0, 10.0)
SIGMA_FLOOR = 1e-3


class GaussianLayer(nn.Module):
    """Two linear maps from (batch, features) to μ and log σ², each (batch, latent_dim).

    The paper puts a ReLU on both, which reads two ways. `relu="log-variance"` rectifies μ and
    log σ², so σ ≥ 1. `relu="sigma"` rectifies μ and takes the second map, rectified, as σ.

    `initial_log_var` is added to the second map's bias, so σ starts near exp(½·initial_log_var).
    """

    def __init__(
        self, features: int, latent_dim: int, relu: str = "none", initial_log_var: float = 0.0
    ) -> None:
        super().__init__()
        self.relu = check_choice("relu", relu, ("none", "log-variance", "sigma"))
        self.mu = nn.Linear(features, latent_dim)
        self.log_var = nn.Linear(features, latent_dim)
        start = check_number("initial_log_var", initial_log_var, *LOG_VAR_RANGE)
        if start and relu != "none":
            raise InputError(
                f"The ReLU {relu!r} decides where σ starts. Leave out it or initial_log_var."
            )
        with torch.no_grad():
            self.log_var.bias.add_(start)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        mu, log_var = self.mu(features), self.log_var(features)
        if self.relu != "none":
            mu, log_var = mu.relu(), log_var.relu()
        if self.relu == "sigma":
            log_var = 2 * torch.log(log_var + SIGMA_FLOOR)
        return mu, log_var.clamp(*LOG_VAR_RANGE)

    @staticmethod
    def sample(mu: Tensor, log_var: Tensor, generator: torch.Generator | None = None) -> Tensor:
        """z = μ + ε·σ with ε ~ N(0, I), so that gradients reach μ and σ."""
        device = generator.device if generator else mu.device
        eps = torch.randn(mu.shape, generator=generator, device=device, dtype=mu.dtype).to(mu)
        return mu + eps * torch.exp(0.5 * log_var)

    @staticmethod
    def kl(mu: Tensor, log_var: Tensor) -> Tensor:
        """KL(N(μ, σ²) ‖ N(0, 1)) = ½ (σ² + μ² − 1 − log σ²), per example and dimension."""
        return 0.5 * (torch.expm1(log_var) + mu.square() - log_var)
