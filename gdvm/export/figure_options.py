"""How a run's exported figures look. The command, `save_figure` and the Runs page all set these."""

from dataclasses import dataclass

from gdvm.analysis.projection import VIEWS
from gdvm.errors import InputError, check_number
from gdvm.spec.setting import check_fields, declared, setting

FORMATS = ("pdf", "svg", "png")
_INCHES = (1.5, 30)


@dataclass(frozen=True)
class FigureOptions:
    view: str = setting("pca", "View", "How a latent space above 2-D is laid flat.", choices=VIEWS)
    classes: str = setting(
        "", "Classes", "The plane’s three classes, as in 4~7~9. By default, the most confused."
    )
    size: str = setting(
        "", "Size", "Width and height in inches, as in 6.75x2.5. The curves take only the width."
    )
    ellipses: bool = setting(True, "Ellipses", "Show σ of some points.")

    def __post_init__(self) -> None:
        check_fields(self)
        _ = self.inches
        if self.classes and self.view != "plane":
            raise InputError("Only the plane passes through classes. Set the view to plane.")

    @property
    def inches(self) -> tuple[float, float] | None:
        """The width and the height, or None if the figure chooses them."""
        if not self.size:
            return None
        try:
            width, height = map(float, self.size.lower().replace("×", "x").split("x"))
        except ValueError:
            raise InputError(
                f"size must be a width and a height in inches, as in 6.75x2.5; got {self.size!r}."
            ) from None
        return (
            check_number("The width in inches", width, *_INCHES),
            check_number("The height in inches", height, *_INCHES),
        )


SETTINGS = declared(FigureOptions)
USUAL = FigureOptions()
