"""The colours of classes and arms, for the live view and the still figures alike."""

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

# They differ in hue and in lightness, and show on white and on black.
ARM_COLOURS = {"CNN": "#e08a00", "GSNN": "#8c8c8c", "GDVM": "#2b7bd6"}
GUIDE = "#8c8c8c"
