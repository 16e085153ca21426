"""The one training loop. The app, the command and scripts all step it."""

import math
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gdvm.analysis import input_plane
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, TrainingError
from gdvm.model.losses import LOSSES
from gdvm.model.vae import VAEMethod
from gdvm.training import build, devices, examples, hardware, linear_probe
from gdvm.training.augment import augment
from gdvm.training.frames import Frame, Metrics, frame_steps
from gdvm.training.graphs import Graphs
from gdvm.training.optimizer import Optimizer
from gdvm.training.own import running
from gdvm.training.recipe import Recipe
from gdvm.training.scoring import input_regions, score

# A loss that only an exploding model reaches; a cross-entropy at chance is log(classes).
_DIVERGED_LOSS = 1e9

STATE_VERSION = 1
"""Part of a checkpoint's name. Raise it when the entries of `Trainer.state_dict` change."""


class Trainer:
    """Carries out a recipe, one step at a time.

    `device` is "auto", "cuda", "mps" or "cpu". The same recipe on the same device with the
    same number of threads gives the same result, whenever and however often it is scored.
    `data` stands in for the data set that the recipe names.
    """

    def __init__(
        self, recipe: Recipe, device: str | devices.Device = "auto", *, data: Dataset | None = None
    ) -> None:
        self._data = data = data or catalogue.load(recipe.data)
        self.recipe = recipe = recipe.resolved(data)
        if isinstance(device, str):
            device = devices.choose(hardware.available(), device, [recipe])
        self._device, batch_device = device, build.batch_device(device)
        self._streams = {
            name: build.generator(recipe, name, batch_device.kind)
            for name in ("order", "augment", "dropout", "noise")
        }
        self.model = build.model(
            recipe, data, device, self._streams["dropout"], self._streams["noise"]
        )
        self._optimizer = Optimizer(recipe, self.model.parameters())
        self._task = examples.task(recipe, data)
        self._task_loss = LOSSES[self._task.name]
        if recipe.label_smoothing:
            self._task_loss = partial(cross_entropy, label_smoothing=recipe.label_smoothing)
        x, y = examples.training_set(recipe, data)
        self._x = build.inputs(x, batch_device)
        if isinstance(self.model.method, VAEMethod):
            self.model.method.decoder.start_at_mean(self._x)
        self._y = torch.tensor(self._task.targets(y), device=batch_device.kind)
        x, y = examples.held_out(recipe, data)
        self._held_out = build.inputs(x, device), y
        self._input_grid = None
        if input_plane.applies(self._task, x) and not recipe.frames_at:  # No study shows it.
            self._input_grid = build.inputs(input_plane.grid(x[: examples.SHOWN]), device)
        self._order = torch.arange(recipe.n_train, device=batch_device.kind)
        self._losses = torch.zeros(recipe.steps_per_epoch, device=device.kind)
        self._beta, self._rate = (torch.zeros((), device=device.kind) for _ in range(2))
        used_in_a_step = [self._streams[name] for name in ("augment", "dropout", "noise")]
        self._has_own_method = recipe.variant not in build.METHODS
        # A replayed step skips Python, so a user's branches and random numbers would be frozen.
        is_captured = device.kind == "cuda" and not self._has_own_method
        self._graphs = Graphs(used_in_a_step) if is_captured else None
        self._unsaved_at_start = self._unsaved_state()
        self.steps_done = 0

    @property
    def finished(self) -> bool:
        return self.steps_done >= self.recipe.total_steps

    def step(self) -> None:
        """Learn from one batch. Nothing here waits for the device, but for a VAE's last step."""
        recipe = self.recipe
        batch = self.steps_done % recipe.steps_per_epoch
        if batch == 0:
            self._order = torch.randperm(
                recipe.n_train, generator=self._streams["order"], device=self._order.device
            )
        chosen = self._order[batch * recipe.batch_size : (batch + 1) * recipe.batch_size]
        beta, rate = recipe.beta_at(self.steps_done), recipe.rate_at(self.steps_done)
        if self._graphs:  # A captured step sees only tensors that change in place.
            self.model.beta = self._beta.fill_(beta)
            learn = partial(self._learn, rate=self._rate.fill_(rate))
            self._losses[batch] = self._graphs.take(learn, chosen)
            self.model.beta = beta
        else:
            self.model.beta = beta
            self._losses[batch] = self._learn(chosen, rate)
        self.steps_done += 1
        if self.finished:  # The finished model must predict, whether or not it is scored.
            self._fit_probes()

    def _fit_probes(self) -> linear_probe.Probes | None:
        """Give a VAE its head. Any other method trains its own."""
        if not isinstance(self.model.method, VAEMethod):
            return None
        with self._repeatable():
            return linear_probe.fit_head(self.model, self._x, self._y, self._task.name)

    def _learn(self, rows: Tensor, rate: float | Tensor) -> Tensor:
        x = self._x.index_select(0, rows)
        if self.recipe.augment:
            x = augment(x, self._streams["augment"], self.recipe.augmentation)
        x = build.to_device(x, self._device)
        y = build.to_device(self._y.index_select(0, rows), self._device)
        if not self.model.training:
            self.model.train()
        self.model.zero_grad()
        with self._repeatable(), self._method_context():
            loss = self.model.loss(x, y, self._task_loss)
            if loss.total.numel() != 1:
                raise InputError("A method's loss must be one number. End it with .mean().")
            loss.total.backward()
        self._optimizer.descend(rate)
        return loss.task.detach()

    def frame(self) -> Frame:
        """Score the model as it stands on the held-out points."""
        probes = self._fit_probes()
        with self._repeatable():
            metrics, mu, sigma, weight, bias = score(
                self.model, self._task, *self._held_out, probes.on_z if probes else None
            )
            regions = (
                None if self._input_grid is None else input_regions(self.model, self._input_grid)
            )
        if self.steps_done:
            recent_loss = float(self._losses[: self.steps_done].mean())
            metrics["train_loss"] = probes.on_mu.train_loss if probes else recent_loss
        epoch = self.steps_done / self.recipe.steps_per_epoch
        metrics = self._checked(metrics)
        return Frame(
            self.steps_done, epoch, metrics, mu, sigma, weight, bias, input_regions=regions
        )

    def frames(self) -> Iterator[Frame]:
        """Train to the end, yielding frames on the way."""
        for step in frame_steps(self.recipe):
            while self.steps_done < step:
                self.step()
            if self.steps_done == step:
                yield self.frame()

    def test(self) -> Metrics:
        """Metrics on the test points. Choose nothing by them."""
        x, y = self._data.test
        inputs, probes = build.inputs(x, self._device), self._fit_probes()
        with self._repeatable():
            metrics = score(self.model, self._task, inputs, y, probes.on_z if probes else None)[0]
        return self._checked(metrics)

    @property
    def can_resume(self) -> bool:
        """Whether `state_dict` holds all that has changed. A user's method may keep more."""
        return self._unsaved_state() == self._unsaved_at_start

    def _unsaved_state(self) -> str:
        return running.unsaved_state(self.model.method) if self._has_own_method else ""

    def state_dict(self) -> dict[str, Tensor]:
        """A copy of all that later steps depend on, flat and on the CPU, as safetensors needs."""
        state = {
            "steps_done": torch.tensor(self.steps_done),
            "order": self._order,
            "losses": self._losses,
        }
        state |= {f"stream/{name}": stream.get_state() for name, stream in self._streams.items()}
        state |= {f"model/{name}": value for name, value in self.model.state_dict().items()}
        state |= {f"optimizer/{name}": value for name, value in self._optimizer.state.items()}
        return {
            name: value.to("cpu", copy=True, memory_format=torch.contiguous_format)
            for name, value in state.items()
        }

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        """Resume from the `state_dict` of a trainer whose recipe was the same up to that step."""

        def under(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}

        self.model.load_state_dict(under("model/"))
        saved = under("optimizer/")
        for name, value in self._optimizer.state.items():
            value.copy_(saved[name])
        for name, value in under("stream/").items():
            self._streams[name].set_state(value)
        self._order.copy_(state["order"])
        self._losses.copy_(state["losses"])
        self.steps_done = int(state["steps_done"])

    def _method_context(self) -> AbstractContextManager[object]:
        if not self._has_own_method:
            return nullcontext()
        return running.step(self.recipe, self.steps_done, self._device.kind)

    def _repeatable(self) -> AbstractContextManager[object]:
        if self._device.kind != "cuda":
            return nullcontext()
        return torch.backends.cudnn.flags(enabled=True, benchmark=False, deterministic=True)

    def _checked(self, metrics: Metrics) -> Metrics:
        if all(map(math.isfinite, metrics.values())) and metrics["loss"] < _DIVERGED_LOSS:
            return metrics
        epoch = self.steps_done / self.recipe.steps_per_epoch
        advice = f"Lower the learning rate from {self.recipe.learning_rate:g}"
        if self._has_own_method:
            advice += ", or look in the method for a division by 0, or a log or root of 0 or less"
        raise TrainingError(f"The loss diverged by epoch {epoch:.4g}. {advice}.")
