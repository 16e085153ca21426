"""A model apart from its run: weights as safetensors, and all else that it needs as JSON."""

import hashlib
import json
import os
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypedDict

import gdvm
from gdvm.analysis.tasks import ZeroShot
from gdvm.data import catalogue, own
from gdvm.data.own.caveat import leak_caveat
from gdvm.errors import InputError, check_choice, check_whole
from gdvm.export import summary
from gdvm.runs.arm import Arm, Run
from gdvm.runs.shelf import Shelf
from gdvm.runs.status import stored_status
from gdvm.runs.store import Store, is_id
from gdvm.runs.watched import NOT_OURS
from gdvm.storage.files import Record
from gdvm.storage.reader import Format, StoredFileError
from gdvm.training.recipe import Recipe
from gdvm.views import points

FORMAT = 1
CARD, WEIGHTS = "model.json", "model.safetensors"
DIGITS = ("mnist", "mnist-small")
NOT_RECORDED = "This recording holds no weights. Choose “Train it live” in the Lab first."

_LARGEST = {CARD: 2**27, WEIGHTS: 2**31}
_AGAIN = "Export the model again."


class _Card(TypedDict):
    task: str
    classes: list[str]
    input_shape: list[int]
    weights_sha256: str
    recipe: Record
    preprocessing: Record


def _check_card(card: _Card) -> None:
    Recipe.from_dict(card["recipe"])
    check_choice("task", card["task"], own.TASKS)
    for size in card["input_shape"]:
        check_whole("input_shape", size, 1, 10**7)
    if not card["classes"]:
        raise ValueError("it lists no class")


class Saved(NamedTuple):
    card: Record
    weights: bytes

    def files(self) -> dict[str, bytes]:
        text = json.dumps(self.card, indent=1, ensure_ascii=False)
        return {CARD: f"{text}\n".encode(), WEIGHTS: self.weights}


def why_no_model(store: Store, arm: Arm) -> str | None:
    """Why the arm has no weights, if it has none."""
    if arm.is_watched:
        return NOT_OURS
    if arm.is_for_study:
        return (
            "A study’s runs keep no weights, since hundreds would fill the disk. "
            "To get this model, export the run’s script and run it."
        )
    status = stored_status(store, arm)
    if not status.is_final:
        return str(store.fault(arm) or "It is not trained to its end. Train it on the Runs page.")
    if status.state == "diverged":
        return f"Its training stopped early, so it has no model. {status.message}"
    if not store.has_weights(arm):
        if arm.is_recorded:
            return NOT_RECORDED
        return "Its weights are missing from the store. Delete the run and train it again."
    return None


def choose(run: Run, variant: str | None = None) -> Arm:
    """Choose the arm of that name, such as "cnn" or "gdvm 2". The default is the last arm."""
    if variant is None:
        return run.arms[-1]
    arms = {name: arm for arm in run.arms for name in (run.numbered(arm), arm.name.lower())}
    return arms[check_choice("variant", variant.lower(), arms)]


def of(store: Store, arm: Arm) -> Saved:
    if reason := why_no_model(store, arm):
        raise InputError(f"{arm.profile.kind.name}: {reason}")
    summary.check_data(arm)
    recipe, weights = arm.recipe, store.weights(arm)
    held_out = points.of(recipe)
    card = {
        "format": FORMAT,
        "gdvm": gdvm.__version__,
        "task": held_out.data.task,
        "classes": list(held_out.data.classes),
        "input_shape": list(held_out.data.input_shape),
        "centred_digits": recipe.data in DIGITS,
        "scores": summary.scores(store, arm),
        "scored_on": f"{recipe.profile.scored_on} examples",
        "warnings": [caveat] if (caveat := leak_caveat(recipe.data)) else [],
        "weights_sha256": hashlib.sha256(weights).hexdigest(),
        "recipe": recipe.to_dict(),
        "preprocessing": catalogue.preprocessing(recipe.data),
    }
    if isinstance(held_out.task, ZeroShot):
        card |= {
            "class_vectors": held_out.task.vectors.tolist(),
            "seen": held_out.task.seen.tolist(),
        }
    if held_out.data.task == "multilabel" and own.is_own(recipe.data):
        card["always_labelled"] = bool(held_out.data.whole.y.any(axis=1).all())
    if held_out.data.attributes is not None:
        card["attributes"] = held_out.data.attributes.tolist()
        card["attribute_names"] = list(held_out.data.attribute_names)
    return Saved(card, weights)


def _check_size(name: str, size: int) -> None:
    if size > _LARGEST[name]:
        raise InputError(f"Its {name} is over {_LARGEST[name] >> 20} MB, more than any model’s.")


def _model_folder(cards: list[PurePosixPath]) -> PurePosixPath:
    """The folder of the outermost card. Raises unless there is exactly one."""
    cards = [card for card in cards if not any(p.startswith((".", "__MACOSX")) for p in card.parts)]
    if not cards:
        raise InputError(f"It holds no {CARD}. Name a folder or ZIP that `gdvm export` wrote.")
    top = [card for card in cards if len(card.parts) == min(len(other.parts) for other in cards)]
    if len(top) > 1:
        raise InputError(f"It holds several models ({top[0]}, {top[1]}). Name the folder of one.")
    return top[0].parent


def _contents(path: Path) -> dict[str, bytes]:
    contents = {}
    if path.is_dir():
        cards = [*path.glob(CARD), *path.glob(f"*/{CARD}")]
        folder = path / _model_folder([PurePosixPath(card.relative_to(path)) for card in cards])
        for name in filter(lambda name: (folder / name).is_file(), _LARGEST):
            _check_size(name, (folder / name).stat().st_size)
            contents[name] = (folder / name).read_bytes()
        return contents
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(m.filename.replace("\\", "/")): m for m in archive.infolist()}
        within = _model_folder([member for member in members if member.name == CARD])
        for name in filter(lambda name: within / name in members, _LARGEST):
            _check_size(name, members[within / name].file_size)
            with archive.open(members[within / name]) as file:
                contents[name] = file.read(members[within / name].file_size)
    return contents


def _checked(contents: dict[str, bytes]) -> Saved:
    if missing := _LARGEST.keys() - contents.keys():
        raise InputError(f"Its {missing.pop()} is missing. Keep {CARD} and {WEIGHTS} together.")
    card = Format(_Card, _AGAIN, _check_card, version=FORMAT).parse(contents[CARD], f"Its {CARD}")
    if card["weights_sha256"] != hashlib.sha256(contents[WEIGHTS]).hexdigest():
        raise InputError(f"Its {WEIGHTS} is damaged, or belongs to another {CARD}. {_AGAIN}")
    return Saved({"format": FORMAT, **card}, contents[WEIGHTS])


def read(path: Path) -> Saved:
    """Read an exported folder, one of its two files, or a ZIP. Nothing is unpacked to disk."""
    try:
        return _checked(_contents(path.parent if path.name in _LARGEST else path))
    except InputError as error:
        reason = str(error)
    except OSError as error:
        reason = f"{error.strerror or error}."
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        reason = "It is not a folder or a whole ZIP. Name what `gdvm export` wrote."
    raise StoredFileError(f"Cannot use {path} as a model. {reason}")


def locate(
    store: Store, source: str | os.PathLike[str], variant: str | None = None
) -> Path | tuple[Run, Arm]:
    """Find one of the host's runs by its id or name. Anything else is an exported model's path."""
    if isinstance(source, str):
        try:
            run = store.run(source) if is_id(source) else Shelf(store).find(source)
        except InputError:
            if not os.path.exists(source) and not re.search(r"[/\\]|\.zip$", source):  # noqa: PTH110
                raise
        else:
            return run, choose(run, variant)
    if variant is not None:
        raise InputError("An exported model has one variant. Leave that option out.")
    return Path(source)
