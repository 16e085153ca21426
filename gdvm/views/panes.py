"""The link parameters of the panes beside the Lab's panels. See assets/web/live/panes.js."""

from gdvm.spec.perturbations import PERTURBATIONS
from gdvm.spec.setting import Setting
from gdvm.training.examples import SHOWN

PANE_PARAMETERS = {
    "show": Setting(
        "curves",
        hint="What stands beside the panels.",
        choices={
            "curves": "Curves by epoch",
            "information": "Information plane",
            "decoder": "Decoder",
            "robustness": "Robustness",
            "uncertainty": "Uncertainty",
        },
    ),
    "grid": Setting(False, hint="With the decoder, lay a grid of its images under the points."),
    "example": Setting(0, hint="The held-out example that is decoded.", limits=(0, SHOWN - 1)),
    "perturb": Setting(
        "noise",
        hint="How “Robustness” alters the inputs.",
        choices={name: name for name in PERTURBATIONS},
    ),
    "strength": Setting(0.0, hint="The nearest strength of it is shown.", limits=(0, 180)),
}
