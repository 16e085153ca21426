"""KL's weight in the loss, β ÷ d, and the β that gives a weight in d dimensions."""

from gdvm.spec.recipe import MAX_BETA


def weight(beta: float, latent_dim: int) -> float:
    return float(f"{beta / latent_dim:.12g}")  # Without the noise of binary fractions.


def beta_for(weight: float, latent_dim: int) -> float:
    """The β that has this weight, rounded so that links show 0.45 and not 0.44999999999999996."""
    return min(float(f"{weight * latent_dim:.6g}"), MAX_BETA)


def carried(beta: float, from_dim: int, to_dim: int) -> float:
    """The β that weighs KL in `to_dim` dimensions as `beta` does in `from_dim`."""
    return beta if from_dim == to_dim else beta_for(weight(beta, from_dim), to_dim)


def describe(beta: float, latent_dim: int) -> str:
    """The words that stand beside β's slider."""
    return f"KL weight {weight(beta, latent_dim):.3g}"
