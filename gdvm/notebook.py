"""The Lab's live view in a Jupyter cell. Frames travel over the kernel's own channel."""

import threading
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

try:
    import anywidget
    import traitlets
except ImportError as error:
    raise ImportError(
        "The live view in a notebook needs anywidget. Run `pip install anywidget`, "
        "then restart Jupyter."
    ) from error

from gdvm import paths
from gdvm.analysis.projection import DEFAULT_VIEW, VIEWS
from gdvm.errors import InputError, check_choice, check_whole
from gdvm.runs import side_by_side
from gdvm.runs.arm import Run
from gdvm.runs.disk_cap import Keeper
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.shelf import Shelf
from gdvm.runs.status import stored_status
from gdvm.runs.store import Store
from gdvm.spec import kl_weight
from gdvm.spec.arm_spec import ArmSpec, parse_arms
from gdvm.spec.arms import DEFAULT_KINDS
from gdvm.spec.recipe import SETTINGS
from gdvm.storage.files import writing_to
from gdvm.training import devices, presets
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.views import live_maps, replay, script, sliders, wire
from gdvm.views.feed import Feed

__all__ = ["live", "show"]

_PAUSE = 0.3  # Seconds between two looks at a watched run.


@cache
def _store(home: Path) -> Store:
    return Store(home)


@cache
def _lab(home: Path) -> tuple[Scheduler, Feed]:
    """One set of workers for all cells, and a keeper of the cap. They end with the kernel."""
    store = Store(home)
    scheduler = Scheduler(store)
    Keeper(scheduler)
    return scheduler, Feed(store)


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


class LiveView(anywidget.AnyWidget):
    """`beta` and `latent_dim` follow the sliders, and can be set. `latent_dim` carries β along."""

    _esm = script.linked("live/widget.js")

    beta = traitlets.Any().tag(sync=True)
    latent_dim = traitlets.Any().tag(sync=True)
    _sliders = traitlets.Dict().tag(sync=True)
    _height = traitlets.Int().tag(sync=True)
    _sheet = traitlets.Unicode(allow_none=True).tag(sync=True)
    _described = traitlets.Dict().tag(sync=True)

    def __init__(self, recipe: Recipe, arms: list[ArmSpec], device: str, height: int) -> None:
        self.recipe = recipe
        """What is being shown. `Trainer(view.recipe)` trains the same."""
        self._arms = arms
        self._scheduler, self._feed = _lab(paths.home())
        comparison = Comparison.of_arms(recipe, arms)
        self._device = devices.choose(self._scheduler.devices(), device, comparison)
        self._run = self._added(recipe, None)
        super().__init__(
            beta=recipe.beta,
            latent_dim=recipe.latent_dim,
            _sliders=_sliders(recipe),
            _height=height,
            _sheet=replay.sheet(recipe),
            _described=wire.describe(self._run),
        )
        self.observe(self._change, ["beta", "latent_dim"])
        self.on_msg(self._receive)
        self._scheduler.watch(self.model_id, self._run.arms)

    @traitlets.validate("beta", "latent_dim")
    def _checked(self, proposal: Any) -> Any:
        name = proposal.trait.name
        return getattr(replace(self.recipe, **{name: proposal.value}), name)

    def _added(self, recipe: Recipe, after: Run | None) -> Run:
        store = self._scheduler.store
        with writing_to(store.root, InputError):
            run = store.add_run(Comparison.of_arms(recipe, self._arms), self._device, after)
            Shelf(store).add(run)
        self._scheduler.retry(run.arms)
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
            self._run = self._added(recipe, self._run)
        except InputError as error:
            self.send({"refused": str(error)})
            raise
        self.recipe, self._sliders = recipe, _sliders(recipe)
        self._scheduler.watch(self.model_id, self._run.arms)
        self._described = wire.describe(self._run)

    def _receive(self, _: object, message: wire.Json, _buffers: object) -> None:
        """Answer at once, since waiting for a frame would hold up the user's next cell."""
        run, scheduler = self._run, self._scheduler
        projections = _projections(scheduler.store)
        if "retry" in message:
            scheduler.retry(run.arms)
            projections.retry()
        elif message["run"] == run.id:  # Otherwise the browser is about to hear of a newer run.
            scheduler.watch(self.model_id, run.arms)
            try:
                if method := message.get("method"):
                    starts = message["starts"]
                    answer = live_maps.answer(projections, run, method, starts, self.model_id)
                else:
                    statuses = [scheduler.status(arm) for arm in run.arms]
                    answer = self._feed.answer(run, statuses, message["start"])
            except (InputError, OSError) as error:
                answer = {"error": str(error)}
            self.send(answer | {"ticket": message["ticket"]})


def live(
    data: str = Recipe.data,
    *,
    variants: Collection[str] = DEFAULT_KINDS,
    arms: Sequence[str] | None = None,
    device: str = "auto",
    height: int = 600,
    **settings: Any,
) -> LiveView:
    """Watch the variants train side by side, with sliders for β and the latent dimension.

    `data` is a data set's name, and `settings` are fields of `Recipe`. `arms` replaces `variants`
    with arms that have settings of their own, as in ["cnn:dropout=0.2", "gdvm"]. Runs go to the
    same store as the app's, so each replays what the other has trained.
    """
    is_averaged = settings.get("kl_reduction", "mean") == "mean"  # Only then does d weaken KL.
    latent_dim = settings.get("latent_dim") if is_averaged else None
    recipe = Recipe.from_dict(presets.preset("live", data, latent_dim=latent_dim) | settings)
    if arms is None:
        paired = Comparison.of(recipe, [variants] if isinstance(variants, str) else variants)
        arms = [each.variant for each in paired]
    panels = parse_arms(arms if isinstance(arms, str) else ",".join(arms))
    if is_averaged:
        panels = presets.preset_arms("live", settings, panels)
    Comparison.of_arms(recipe, panels).resolved()  # Report a mistake before any worker is started.
    return LiveView(recipe, panels, device, check_whole("height", height, 400, 4000))


class WatchedView(anywidget.AnyWidget):
    """Watched networks, side by side. `projection` follows the view's menu, and can be set.

    The kernel answers nothing while the user's loop runs, so a thread sends all that the view will
    need. Each answer becomes an entry of the widget's state, which the browser keeps.
    """

    _esm = script.linked("live/watched_widget.js")

    projection = traitlets.Enum(tuple(VIEWS), DEFAULT_VIEW).tag(sync=True)
    _height = traitlets.Int().tag(sync=True)
    _sheet = traitlets.Unicode(allow_none=True).tag(sync=True)
    _described = traitlets.Dict().tag(sync=True)
    _sent = traitlets.Int().tag(sync=True)
    _trouble = traitlets.Unicode().tag(sync=True)

    def __init__(self, store: Store, run: Run, projection: str, height: int) -> None:
        self._store, self._feed, self._run_id = store, Feed(store), run.id
        self._answers: dict[str, wire.Json] = {}
        self._topics: dict[str, list[wire.Json]] = {name: [] for name in ("frames", *VIEWS)}
        self._sending = threading.Lock()
        super().__init__(
            projection=projection,
            _height=height,
            _sheet=replay.sheet(run),
            _described=wire.describe(run),
        )
        self.observe(self._start, "projection")
        self.on_msg(self._retry)
        self._start()

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> wire.Json:
        if isinstance(key, str) and key in self._answers:
            return {key: self._answers[key]}
        state: wire.Json = super().get_state(key, drop_defaults)
        return state | self._answers if key is None else state

    def _retry(self, *_: object) -> None:
        _projections(self._store).retry()
        self._start()

    def _start(self, *_: object) -> None:
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self) -> None:
        with self._sending:
            try:
                while self.comm and (pause := self._send_news()) is not None:
                    time.sleep(pause)
            except (InputError, OSError) as error:
                self._trouble = str(error)
                self._sent += 1

    def _send_news(self) -> float | None:
        """Returns the seconds until the next look, or None once all has been sent."""
        store, method = self._store, self.projection
        run = store.run(self._run_id)
        statuses = [stored_status(store, arm) for arm in run.arms]
        start = sum(len(sent["frames"]) for sent in self._topics["frames"])
        answer = self._feed.answer(run, statuses, start)
        self._send_answer("frames", answer, "statuses", is_news=bool(answer["frames"]))
        maps: wire.Json = {"complete": True, "more": False, "message": None}
        if method in ("tsne", "umap"):
            earlier = [sent["arms"] for sent in self._topics[method]]
            starts = [sum(len(arms[k]) for arms in earlier) for k in range(len(run.arms))]
            maps = live_maps.answer(_projections(store), run, method, starts, self.model_id)
            self._send_answer(method, maps, "message", is_news=any(maps["arms"]))
        if answer["complete"] and (maps["complete"] or maps["message"]):
            return None
        return 0 if answer["frames"] or maps["more"] else _PAUSE

    def _send_answer(self, topic: str, answer: wire.Json, state: str, *, is_news: bool) -> None:
        """Without news, it is sent only if its entry `state` has changed, or it is the last."""
        sent = self._topics[topic]
        if sent and not is_news and all(answer[k] == sent[-1][k] for k in (state, "complete")):
            return
        self._answers[key := f"_{topic}{len(sent)}"] = answer
        sent.append(answer)
        self.send_state(key)
        self._sent += 1


def show(*runs: str, projection: str = DEFAULT_VIEW, height: int = 600) -> WatchedView:
    """The view of runs that `gdvm.watch` has recorded or is recording, by their names or ids.

    Several go side by side. `projection` is "plane", "tsne", "umap" or "pca".
    """
    if not runs:
        raise InputError('Name a watched run, as in show("mine").')
    check_choice("projection", projection, VIEWS)
    shelf = Shelf(_store(paths.home()))
    with writing_to(shelf.store.root, InputError):
        run = side_by_side.join(shelf, [arm for name in runs for arm in shelf.find(name).arms])
    return WatchedView(shelf.store, run, projection, check_whole("height", height, 400, 4000))
