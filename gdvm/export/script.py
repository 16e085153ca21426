"""A short Python script that repeats a run."""

import re
from dataclasses import asdict

import gdvm
from gdvm.data import own
from gdvm.data.own.caveat import leak_caveat
from gdvm.export import summary
from gdvm.runs.arm import Run
from gdvm.runs.status import stored_status
from gdvm.runs.store import Store
from gdvm.spec.arms import KINDS
from gdvm.spec.recipe import DEFAULTS

_SCRIPT = '''"""Repeats run {run} with gdvm {version}. The same hardware gives the same scores.
{notes}"""

{standard}import torch

from gdvm import Recipe, Trainer{imports}
from gdvm.console import print_in_utf8
from gdvm.export.figures import latent_spaces
from gdvm.training.devices import Device

print_in_utf8()
torch.set_num_threads(1)  # As in the app: sums over several threads round differently.
{loading}
shared = dict(
{shared})
recipes = {{
{recipes}}}

ends = {{}}
for name, recipe in recipes.items():
    trainer = Trainer(recipe, Device{device!r})
    *_, last = trainer.frames()
    ends[name] = recipe, last
    print(name, "on {scored_on}:", {scores})
    # trainer.model is the trained torch module.

latent_spaces(ends).savefig("repeated.png")
'''

_LOADING = "load_methods(*sys.argv[1:])\n"


def _as_note(name: str) -> str:
    """An arm's name for the script's docstring, which a text argument in it must not end."""
    return re.sub(r'["\\]', "", name)


def source(store: Store, run: Run) -> str:
    """The script. It holds only settings, each through `repr`, and none of a user's own text."""
    notes = []
    repeated = [arm for arm in run.arms if stored_status(store, arm).state != "diverged"]
    repeated = repeated or list(run.arms)
    for arm in run.arms:
        if score := summary.headline(summary.scores(store, arm)):
            notes.append(f"{_as_note(arm.name)} had {score}.")
        elif arm not in repeated:
            notes.append(f"{_as_note(arm.name)} stopped early, and is left out.")
    if leak_caveat(run.recipe.data):  # It names columns, which are the user's own text.
        notes.append("A column gives the label away, so the scores may be too high.")
    if own.is_own(run.recipe.data):
        notes.append("It reads your data from GDVM_HOME. Elsewhere, add the same files first.")
    if any(arm.is_outdated for arm in run.arms):
        notes.append("Another version trained it, so this one will give other scores.")
    own_methods = [arm.recipe.kind.name for arm in repeated if arm.recipe.variant not in KINDS]
    if own_methods:
        names = " and ".join(dict.fromkeys(own_methods))
        notes.append(f"Name the file of {names} after this script's, with its code unchanged.")

    settings = {arm.name: asdict(arm.recipe) for arm in repeated}
    last = asdict(repeated[-1].recipe)
    same = {k for k in last if k != "variant" and all(s[k] == last[k] for s in settings.values())}
    spelled = {k for k in same if k in repeated[-1].recipe.to_dict() and last[k] != ()}
    spelled |= {k for k in same if last[k] != DEFAULTS[k]}

    def line(name: str) -> str:
        apart = ", ".join(f"{k}={v!r}" for k, v in settings[name].items() if k not in same)
        return f"    {name!r}: Recipe(**shared, {apart}),\n"

    searching = run.recipe.stage == "search"
    return _SCRIPT.format(
        run=run.id,
        version=gdvm.__version__,
        notes="".join(f"\n{note}" for note in notes) + ("\n" if notes else ""),
        imports=", load_methods" if own_methods else "",
        standard="import sys\n\n" if own_methods else "",
        loading=_LOADING if own_methods else "",
        shared="".join(f"    {k}={v!r},\n" for k, v in last.items() if k in spelled),
        recipes="".join(map(line, settings)),
        device=tuple(repeated[-1].device),
        scored_on=f"{run.profile.frames_on if searching else run.profile.scored_on} examples",
        scores="last.metrics" if searching else "trainer.test()",
    )
