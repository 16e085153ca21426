"""From the Lab's settings to a recording or a run, for pages and for the sliders' route."""

from collections.abc import Sequence
from contextlib import suppress

from gdvm.errors import InputError
from gdvm.runs.arm import Run
from gdvm.storage.files import explain, name_for
from gdvm.training import devices
from gdvm.training.recipe import Recipe
from gdvm.ui import access, services
from gdvm.ui.lab.controls import RECIPE_CONTROLS, Settings, comparison, parse_course
from gdvm.views import recordings, wire


def recording(settings: Settings) -> str | None:
    """The name of the one that was made with these settings, if any was."""
    if not settings["steer"] and settings["device"] == "auto":
        with suppress(InputError):  # Launching reports it.
            name = recordings.run_name(*comparison(settings))
            return name if recordings.exists(name) else None
    return None


def launch(
    settings: Settings, viewer: str, after: Run | None, who: access.Person | None = None
) -> Run:
    """Have the settings trained for `who`: by default, the person behind the running page."""
    shared, who = services.current(), who or access.person()
    access.check_data(settings["data"], who)
    recipe, variants = comparison(settings)
    device = devices.choose(shared.scheduler.devices(), settings["device"])
    try:
        access.check_new_run(recipe, variants, device, viewer, who)
        run = shared.store.add_run(recipe, variants, device, after)
        access.watch(run, viewer, who)
        access.shelf(who).add(run)
    except OSError as error:
        raise InputError(explain(error, shared.store.root)) from None
    if after is None or run.id != after.id:
        shared.scheduler.retry(run.arms)
    return run


def beta_is_pending(settings: Settings) -> bool:
    """Whether β has been steered, and the step at which it acts is not known yet."""
    return bool(settings["steer"] and parse_course(settings["course"])[-1][1] != settings["beta"])


def _data(settings: Settings, run: wire.Json, recipe: Recipe, variants: Sequence[str]) -> wire.Json:
    others = [settings[name] for name in (*RECIPE_CONTROLS, "recipe", "device") if name != "beta"]
    sweep = recordings.sweep_name(recipe, variants)
    return {
        "run": run,
        "settings": dict(settings),
        "sweep": sweep if not settings["steer"] and recordings.exists(sweep) else None,
        # While steering, runs of one lineage take over from each other at the playhead.
        "lineage": name_for(others),
        # Only the browser knows the playhead. It answers with the step to change β at.
        "betaPending": beta_is_pending(settings),
    }


def view_data(settings: Settings, run: Run) -> wire.Json:
    variants = [arm.recipe.variant for arm in run.arms]
    return _data(settings, wire.describe(run), run.recipe, variants)


def recorded_view_data(settings: Settings, name: str) -> wire.Json:
    outline = recordings.outline(name)
    variants = [arm["name"].lower() for arm in outline["run"]["arms"]]
    return _data(settings, outline["run"], Recipe.from_dict(outline["recipe"]), variants)
