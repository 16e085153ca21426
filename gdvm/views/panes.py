"""The link parameters of the panes beside the Lab's panels. See assets/web/live/panes.js."""

from gdvm.spec.perturbations import PERTURBATIONS
from gdvm.spec.setting import Setting

PANE_PARAMETERS = {
    "show": Setting(
        "curves",
        hint="What stands beside the panels.",
        choices={
            "curves": "Curves by epoch",
            "information": "Information plane",
            "robustness": "Robustness",
            "uncertainty": "Uncertainty",
        },
    ),
    "perturb": Setting(
        "noise",
        hint="How “Robustness” alters the inputs.",
        choices={name: name for name in PERTURBATIONS},
    ),
    "strength": Setting(0.0, hint="The nearest strength of it is shown.", limits=(0, 180)),
}
