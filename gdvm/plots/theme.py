"""The colours of classes, for the live view and the still figures alike."""

from collections.abc import Sequence

# Petroff's ten colours for colour-vision deficiency (2021). The views add a shape per class.
CLASS_COLOURS = (
    "#3f90da",
    "#ffa90e",
    "#bd1f01",
    "#94a4a2",
    "#832db6",
    "#a96b59",
    "#e76300",
    "#b9ac70",
    "#717581",
    "#92dadd",
)

GUIDE = "#8c8c8c"

CHART_CONFIG = {"displayModeBar": False, "showSendToCloud": False}
"""The configuration of every plotly figure that a page shows."""

# Grey is for the seen classes, so two other colours take the place of Petroff's greys.
_UNSEEN = (*CLASS_COLOURS[:3], "#2e9e4f", *CLASS_COLOURS[4:8], "#e668b4", CLASS_COLOURS[9])
_SHADES = {
    "red": ("#d62718", "#e8853a"),
    "pink": ("#c2184f", "#ff9a70", "#e866ee"),
    "purple": ("#832db6", "#b99af0", "#5b5be0"),
    "blue": ("#3f90da", "#45c8d8"),
}


def unseen_colours(names: Sequence[str]) -> Sequence[str]:
    """Colours for the unseen classes. If all have names like "red sandal", the colours match."""
    free = {word: iter(shades) for word, shades in _SHADES.items()}
    named = [next(free.get(name.partition(" ")[0], iter(())), "") for name in names]
    return named if all(named) else _UNSEEN
