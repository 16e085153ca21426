"""The names of score maps and uses of labels, and a model's settings. Quick to import."""

from dataclasses import dataclass

from gdvm.errors import check_choice, check_number, check_whole

MAPS = ("fs", "fess", "pd", "ss")
USES = ("none", "concatenated", "weighted", "top")
TOPOLOGIES = ("ergodic", "left-to-right")


@dataclass(frozen=True)
class ModelSettings:
    structure: str
    """`gmm`, or a hidden Markov model's topology."""
    n_components: int
    covariance_type: str = "diag"
    reg_covar: float = 0.03
    max_iter: int = 30

    def __post_init__(self) -> None:
        check_choice("structure", self.structure, ("gmm", *TOPOLOGIES))
        check_whole("n_components", self.n_components, 1, 1000)
        check_choice("covariance_type", self.covariance_type, ("diag", "full"))
        check_number("reg_covar", self.reg_covar, 1e-8, 1e3)
        check_whole("max_iter", self.max_iter, 1, 100_000)

    @property
    def topology(self) -> str | None:
        return None if self.structure == "gmm" else self.structure

    @property
    def full(self) -> bool:
        return self.covariance_type == "full"
