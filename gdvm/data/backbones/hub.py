"""Load a model from the Hugging Face hub, without running its code or unpickling its weights."""

import json
from pathlib import Path
from typing import Any

from gdvm.data.download import offline
from gdvm.errors import InputError

_WEIGHTS = "model.safetensors"


def file(model: str, name: str) -> Path | None:
    """A file of the model, downloaded if it is not in the hub's cache. None if there is none."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    # Asking the hub for updates first can take a minute on a bad connection.
    if (cached := try_to_load_from_cache(model, name)) is not None:
        return Path(cached) if isinstance(cached, str) else None
    if offline():
        raise ConnectionError(f"GDVM_OFFLINE is set, and its {name} is not here")
    try:
        return Path(hf_hub_download(model, name))
    except errors.LocalEntryNotFoundError:  # The hub did not answer.
        raise
    except errors.EntryNotFoundError:
        return None


def settings(model: str, name: str) -> dict[str, Any]:
    """The content of one of the model's JSON files. It is empty if there is no such file."""
    path = file(model, name)
    return dict(json.loads(path.read_bytes())) if path else {}


def _has_code(config: dict[str, Any]) -> bool:
    """Whether the configuration names Python files, or a kernel in another repository."""
    kernels = (str(value) for key, value in config.items() if "implementation" in key)
    return "auto_map" in config or any("/" in kernel for kernel in kernels)


def _download_weights(model: str, config: dict[str, Any]) -> Path:
    """Download the safetensors file, or each of its shards, and return their folder."""
    paths: list[Path | None] = []
    if config.get("transformers_weights", _WEIGHTS) == _WEIGHTS:
        paths = [file(model, _WEIGHTS)]
    if paths == [None]:
        shards = set(settings(model, f"{_WEIGHTS}.index.json").get("weight_map", {}).values())
        paths = [file(model, name) if name.endswith(".safetensors") else None for name in shards]
    if paths and paths[0] and all(paths):
        return paths[0].parent
    raise InputError(
        f"{model} has no {_WEIGHTS}. Other formats are pickles, which can run code, "
        "so choose a model with safetensors weights."
    )


def load(transformers: Any, model: str) -> tuple[Any, set[str]]:
    """The network without its task's head, and the names of the weights that its files lack."""
    config = settings(model, "config.json")
    if not config:
        raise InputError(f"{model} has no config.json. Choose a model for transformers or timm.")
    if _has_code(config):
        raise InputError(f"{model} needs code of its own, which is never run. Choose another.")
    folder = _download_weights(model, config)
    transformers.logging.set_verbosity_error()  # It warns that a classifier goes unused.
    transformers.logging.disable_progress_bar()
    network, loading = transformers.AutoModel.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True
    )
    return network.float().eval(), set(loading["missing_keys"])
