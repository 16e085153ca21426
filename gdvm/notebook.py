"""The Lab's live view in a Jupyter cell. Frames travel over the kernel's own channel."""

import math
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from gdvm.workers.pool import LEASE

try:
    import anywidget
    import traitlets
except ImportError as error:
    raise ImportError(
        "The live view in a notebook needs anywidget. Run `pip install anywidget`, "
        "then restart Jupyter."
    ) from error

import gdvm
from gdvm import paths
from gdvm.analysis.projection import DEFAULT_VIEW, VIEWS
from gdvm.errors import InputError, check_choice, check_whole
from gdvm.runs import side_by_side
from gdvm.runs.arm import Arm, Run
from gdvm.runs.disk_cap import Keeper
from gdvm.runs.live_projections import METHODS
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.shelf import Shelf
from gdvm.runs.status import Status, stored_status
from gdvm.runs.store import Store
from gdvm.spec import kl_weight
from gdvm.spec.arm_spec import ArmSpec, parse_arms
from gdvm.spec.arms import DEFAULT_KINDS
from gdvm.spec.recipe import SETTINGS
from gdvm.storage.files import writing_to
from gdvm.studies.executors.local import Local
from gdvm.studies.grid import library
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.runner import Runner
from gdvm.studies.report import formats, wording
from gdvm.training import devices, presets
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.views import live_projections, replay, script, sliders, wire
from gdvm.views.feed import Feed

__all__ = ["live", "show", "study"]

_PAUSE = 0.15  # Seconds between two checks for new frames.
_COLUMNS = [
    "seeds",
    "mean",
    "deviation",
    "difference",
    "low",
    "high",
    "verdict",
    "loss",
    "silhouette",
]

ArmOrClass = str | type


@cache
def _store(home: Path) -> Store:
    return Store(home)


@cache
def _scheduler(home: Path) -> Scheduler:
    """One set of workers for all cells, and a keeper of the cap. They end with the kernel."""
    scheduler = Scheduler(_store(home))
    Keeper(scheduler)
    return scheduler


@cache
def _projections(store: Store) -> ProjectionClient:
    return ProjectionClient(store)


def _sliders(recipe: Recipe) -> wire.Json:
    dimensions = [int(stop) for stop in SETTINGS["latent_dim"].stops]
    betas, value = SETTINGS["beta"].stops, recipe.latent_dim
    moves_beta = recipe.kl_reduction == "mean"  # With the sum, β itself is KL's weight.
    if moves_beta:
        betas = [kl_weight.carried(beta, Recipe.latent_dim, value) for beta in betas]
        beta_slider = sliders.beta(betas, recipe.beta, value, [*dimensions, value])
    else:
        beta_slider = sliders.describe("beta", SETTINGS["beta"].label, betas, recipe.beta)
    dimension_slider = sliders.dimension(dimensions, value, moves_beta=moves_beta)
    return {"beta": beta_slider, "latent_dim": dimension_slider}


class RunView(anywidget.AnyWidget):
    """A run's arms side by side. `projection` follows the view's menu, and can be set.

    The kernel answers nothing while a cell runs, so a thread sends all that the view will need.
    Each answer becomes an entry of the widget's state, which the browser keeps.
    """

    _esm = script.linked("live/widget.js")

    projection = traitlets.Enum(tuple(VIEWS), DEFAULT_VIEW).tag(sync=True)
    _height = traitlets.Int().tag(sync=True)
    _sheet = traitlets.Unicode(allow_none=True).tag(sync=True)
    _playing = traitlets.Dict().tag(sync=True)
    _sent = traitlets.Int().tag(sync=True)
    _trouble = traitlets.Unicode().tag(sync=True)

    def __init__(self, store: Store, run: Run, height: int, **traits: Any) -> None:
        self._store, self._feed, self._serials = store, Feed(store), count()
        self._answers: dict[str, wire.Json] = {}
        self._sending = threading.Lock()
        self._viewed_until = math.inf
        super().__init__(_height=height, _sheet=replay.sheet(run), **traits)
        self._play(run)
        self.observe(lambda _: self._woken.set(), "projection")
        self.on_msg(lambda _, message, _buffers: self._receive(message))
        threading.Thread(target=self._follow, daemon=True).start()

    @cached_property
    def _woken(self) -> threading.Event:
        """Set it to have the thread check for news. `close` needs it even if `__init__` fails."""
        return threading.Event()

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> wire.Json:
        if isinstance(key, str) and key in self._answers:
            return {key: self._answers[key]}
        state: wire.Json = super().get_state(key, drop_defaults)
        return state | self._answers if key is None else state

    def close(self) -> None:
        super().close()
        self._woken.set()

    def _play(self, run: Run) -> None:
        """Show the run from its start. Its answers overwrite those of the run before."""
        with self._sending:
            self._run, self._answers = run, {}
            self._topics: dict[str, list[wire.Json]] = defaultdict(list)
            self._playing = {"run": wire.describe(run), "serial": next(self._serials)}
        self._woken.set()

    def _status(self, arm: Arm) -> Status:
        return stored_status(self._store, arm)

    def _receive(self, message: wire.Json) -> None:
        if "retry" in message:
            _projections(self._store).retry()
        self._woken.set()

    def _follow(self) -> None:
        while self.comm:
            pause = None
            with self._sending:
                try:
                    pause, trouble = self._send_news(), ""
                except (InputError, OSError) as error:
                    trouble = str(error)
                if trouble != self._trouble:
                    self._trouble = trouble
                    self._sent += 1
            self._woken.wait(pause)
            self._woken.clear()

    def _send_news(self) -> float | None:
        """Returns the seconds until the next check, or None if no news is to be expected."""
        run, view = self._store.run(self._run.id), self.projection  # A watched run grows.
        start = sum(len(sent["frames"]) for sent in self._topics["frames"])
        answer = self._feed.answer(run, [self._status(arm) for arm in run.arms], start)
        self._send_answer("frames", answer, "statuses", is_news=bool(answer["frames"]))
        projected: wire.Json = {"complete": True, "more": False, "message": None}
        if view in METHODS:
            earlier = [sent["arms"] for sent in self._topics[view]]
            starts = [sum(len(arms[k]) for arms in earlier) for k in range(len(run.arms))]
            client = _projections(self._store)
            projected = live_projections.answer(client, run, view, starts, self.model_id)
            self._send_answer(view, projected, "message", is_news=any(projected["arms"]))
        if answer["frames"] or projected["more"]:
            return 0
        if not answer["complete"]:
            return _PAUSE if time.monotonic() < self._viewed_until else None
        return None if projected["complete"] or projected["message"] else _PAUSE

    def _send_answer(self, topic: str, answer: wire.Json, state: str, *, is_news: bool) -> None:
        """Without news, it is sent only if its entry `state` has changed, or it is the last."""
        sent = self._topics[topic]
        if sent and not is_news and all(answer[k] == sent[-1][k] for k in (state, "complete")):
            return
        key = f"_{topic}{len(sent)}"
        self._answers[key] = answer | {"serial": self._playing["serial"]}
        sent.append(answer)
        self.send_state(key)
        self._sent += 1


class LiveView(RunView):
    """The view with sliders, which trains its run for as long as a browser shows it.

    `beta` and `latent_dim` follow the sliders, and can be set. `latent_dim` carries β along.
    """

    beta = traitlets.Any().tag(sync=True)
    latent_dim = traitlets.Any().tag(sync=True)
    _sliders = traitlets.Dict().tag(sync=True)

    def __init__(self, recipe: Recipe, arms: list[ArmSpec], device: str, height: int) -> None:
        self.recipe = recipe
        """What is being shown. `Trainer(view.recipe)` trains the same."""
        self._arms, self._scheduler = arms, _scheduler(paths.home())
        comparison = Comparison.of_arms(recipe, arms)
        self._device = devices.choose(self._scheduler.devices(), device, comparison)
        super().__init__(
            self._scheduler.store,
            self._added(recipe, None),
            height,
            beta=recipe.beta,
            latent_dim=recipe.latent_dim,
            _sliders=_sliders(recipe),
        )
        self.observe(self._change, ["beta", "latent_dim"])

    @traitlets.validate("beta", "latent_dim")
    def _checked(self, proposal: Any) -> Any:
        name = proposal.trait.name
        return getattr(replace(self.recipe, **{name: proposal.value}), name)

    def _added(self, recipe: Recipe, after: Run | None) -> Run:
        store = self._scheduler.store
        with writing_to(store.root, InputError):
            run = store.add_run(Comparison.of_arms(recipe, self._arms), self._device, after)
            Shelf(store).add(run)
        return run

    def _change(self, _: object) -> None:
        shown = self.recipe
        if self.beta == shown.beta and shown.kl_reduction == "mean":
            beta = kl_weight.carried(shown.beta, shown.latent_dim, self.latent_dim)
            if beta != self.beta:
                self.beta = beta  # This change starts the run.
                return
        recipe = replace(shown, beta=self.beta, latent_dim=self.latent_dim)
        try:
            run = self._added(recipe, self._run)
        except InputError as error:
            self.send({"refused": str(error)})
            raise
        self.recipe, self._sliders = recipe, _sliders(recipe)
        self._play(run)

    def _play(self, run: Run) -> None:
        self._scheduler.retry(run.arms)
        self._keep_training(run)
        super()._play(run)

    def _keep_training(self, run: Run) -> None:
        self._scheduler.request(self.model_id, run.arms)
        self._viewed_until = time.monotonic() + LEASE

    def _status(self, arm: Arm) -> Status:
        return self._scheduler.status(arm)

    def _receive(self, message: wire.Json) -> None:
        if "viewing" in message:
            self._keep_training(self._run)
            self.send({"alive": True})
        elif any(self._status(arm).state == "failed" for arm in self._run.arms):
            self._play(self._run)  # The frames that were sent lack the failed arm.
        super()._receive(message)


def _arm_texts(arms: Sequence[ArmOrClass], methods: Sequence[type]) -> list[str]:
    """Each arm as text, once the user's classes have been loaded as they now are."""
    arms = [arms] if isinstance(arms, str | type) else arms
    if classes := [*methods, *(arm for arm in arms if not isinstance(arm, str))]:
        gdvm.load_methods(*classes)
    return [arm if isinstance(arm, str) else arm.__name__ for arm in arms]


def live(
    data: str = Recipe.data,
    *,
    variants: Collection[str] = DEFAULT_KINDS,
    arms: Sequence[ArmOrClass] | None = None,
    methods: Sequence[type] = (),
    device: str = "auto",
    height: int = 600,
    **settings: Any,
) -> LiveView:
    """Train the variants side by side, with sliders for β and the latent dimension.

    `data` is a data set's name, and `settings` are fields of `Recipe`. `arms` replaces `variants`
    with arms that have settings of their own, as in ["cnn:dropout=0.2", "gdvm"]. Runs go to the
    same store as the app's, so each replays what the other has trained.

    An arm may be a subclass of `gdvm.Method`. To set its arguments, list the class in `methods`
    and write the arm as "CentreLoss:weight=0.3".
    """
    is_averaged = settings.get("kl_reduction", "mean") == "mean"  # Only then does d weaken KL.
    latent_dim = settings.get("latent_dim") if is_averaged else None
    defaults = presets.preset("live", data, latent_dim=latent_dim, head=settings.get("head"))
    recipe = Recipe.from_dict(defaults | settings)
    if arms is None:
        paired = Comparison.of(recipe, [variants] if isinstance(variants, str) else variants)
        arms = [arm.variant for arm in paired]
    panels = parse_arms(",".join(_arm_texts(arms, methods)))
    if is_averaged:
        panels = presets.preset_arms("live", settings, panels)
    Comparison.of_arms(recipe, panels).resolved()  # Report a mistake before any worker is started.
    return LiveView(recipe, panels, device, check_whole("height", height, 400, 4000))


def study(
    data: str = Recipe.data,
    *,
    arms: Sequence[ArmOrClass] = DEFAULT_KINDS,
    methods: Sequence[type] = (),
    seeds: int = 5,
    search: Mapping[str, Sequence[Any]] | None = None,
    device: str = "auto",
    **settings: Any,
) -> pd.DataFrame:
    """Train the arms of `live` over several seeds, and return a row of test scores for each.

    Scores are in percent. `difference` is from the plain CNN, or else from the first row, and
    `low` and `high` are the ends of its paired 95% interval. `search` lists values that validation
    chooses among, as in {"CentreLoss.weight": [0.1, 1]}.
    """
    keys: dict[str, Any] = {"seeds": seeds, "search": search or [], "settings": settings}
    plan = Plan(library.of_arms(data, _arm_texts(arms, methods), **keys))
    store = _store(paths.home())
    with Local(store, device) as executor, tqdm(unit="run", leave=False, file=sys.stdout) as bar:

        def report(_text: str, done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        records = formats.records(Runner(plan, store, executor).run(report))
    table = pd.DataFrame(records, index=[wording.variant(row["variant"]) for row in records])
    for arm, row in zip(table.index, records, strict=True):
        if row["error"]:  # The table cuts a long text short, and with it the line at fault.
            print(f"{arm}: {row['error']}", file=sys.stderr)
    extra = [name for name in ("chosen", "error") if any(row[name] for row in records)]
    return table[["metric", *_COLUMNS, *extra]]


def show(*runs: str, projection: str = DEFAULT_VIEW, height: int = 600) -> RunView:
    """The view of runs that `gdvm.watch` has written or is writing, by their names or ids.

    Several go side by side. `projection` is "plane", "tsne", "umap" or "pca".
    """
    if not runs:
        raise InputError('Name a watched run, as in show("mine").')
    check_choice("projection", projection, VIEWS)
    shelf = Shelf(_store(paths.home()))
    with writing_to(shelf.store.root, InputError):
        run = side_by_side.join(shelf, [arm for name in runs for arm in shelf.find(name).arms])
    return RunView(
        shelf.store, run, check_whole("height", height, 400, 4000), projection=projection
    )
