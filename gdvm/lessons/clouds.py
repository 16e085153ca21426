"""The `::: clouds` experiment: two Gaussians q(z|x) in the plane, and the boundary z₁ = 0."""

import math
from statistics import NormalDist, fmean

from gdvm.errors import InputError, check_number

Clouds = list[list[float]]
"""[μ₁, μ₂, σ₁, σ₂] of the example whose class lies on the left, then of the other."""

START: Clouds = [[-0.35, 0.6, 0.6, 0.6], [0.3, -0.5, 0.6, 0.6]]


def checked(sent: object) -> Clouds:
    """The clouds that the browser sent. Raises InputError if they are malformed."""
    if not isinstance(sent, list) or [len(c) for c in sent if isinstance(c, list)] != [4, 4]:
        raise InputError("The clouds could not be read. Reload the page.")
    return [
        [check_number("A cloud", v, -10 if i < 2 else 1e-3, 10) for i, v in enumerate(cloud)]
        for cloud in sent
    ]


def measure(clouds: Clouds) -> dict[str, float]:
    """The error, KL, σ and distance from the boundary, each as the mean of the two clouds."""
    distances, sigmas = [-clouds[0][0], clouds[1][0]], [cloud[2] for cloud in clouds]
    return {
        "clouds.error": fmean(cloud.cdf(0) for cloud in map(NormalDist, distances, sigmas)),
        "clouds.kl": fmean(
            (x**2 + y**2 + sx**2 + sy**2) / 2 - 1 - math.log(sx * sy) for x, y, sx, sy in clouds
        ),
        "clouds.sigma": fmean(sigmas),
        "clouds.distance": fmean(distances),
    }
