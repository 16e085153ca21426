"""The Explore page's projection, and the words that name a run on it."""

from gdvm.export import summary
from gdvm.runs import live_projections
from gdvm.runs.arm import Run
from gdvm.spec.recipe import show, word
from gdvm.views.page_links import AUTOMATIC


def method(chosen: str, run: Run) -> str:
    """The projection that the menu's choice means. Up to two dimensions, "pca" is μ itself."""
    if chosen != AUTOMATIC:
        return chosen
    return "tsne" if any(map(live_projections.is_needed, run.arms)) else "pca"


def title(run: Run, name: str = "") -> str:
    if run.is_watched:
        return f"{name or run.arm_names} (watched), {run.id[:6]}"
    kinds = "+".join(arm.name for arm in run.arms)
    name = "Recording" if run.is_recorded else name
    prefix = f"{name}: " if name else ""
    return f"{prefix}{summary.settings_line(run)}, {kinds}, {run.id[:6]}"


def differences(run: Run) -> str:
    """A sentence on the settings in which the arms differ, beyond what their kinds imply."""
    if run.is_watched:
        return ""

    def by_arm(name: str) -> str:
        return ", ".join(show(getattr(recipe, name)) for recipe in run.comparison)

    settings = [f"{word(name)} ({by_arm(name)})" for name in run.comparison.differing]
    return f"Panel by panel, the arms differ in {' and '.join(settings)}." if settings else ""
