"""Show the sections of the Data page: introduction, heading, warnings, actions and preview."""

import re
from dataclasses import replace
from importlib.util import find_spec
from urllib.parse import urlencode

import streamlit as st

from gdvm.data import backbones, catalogue, own
from gdvm.data.backbones import BACKBONES
from gdvm.spec.link import Link
from gdvm.ui import shell, widget_sync
from gdvm.ui.data import preview as data_preview
from gdvm.ui.data import verdicts
from gdvm.ui.data.sources import Draft, limits
from gdvm.ui.form import Form

_FOR_PHOTOS = "dinov2-small"
_OTHER_MODELS = " For another from the Hugging Face hub, type its OWNER/MODEL into the menu."


def introduction() -> None:
    st.subheader("Does GDVM help on your data?")
    st.markdown(
        "Upload it in the sidebar, or try a sample. You see how it was read before anything "
        "is trained, and then get a verdict and a model.\n"
        "- **Images**: a folder or ZIP with a subfolder or ZIP for each class, or images "
        "labelled by their file names or a table. For zero-shot, choose that task: the "
        "classes’ names describe them, unless you add a table of attributes.\n"
        "- **Tables**: CSV, TSV, Excel, Parquet, ARFF or NPZ, with a row for each example and a "
        "column of labels. Text columns and missing values are fine."
    )
    st.caption(shell.plain(limits()._replace(bytes=shell.upload_megabytes() * 10**6).sentence()))


def _backbone(
    settings: Form[Link], draft: Draft | None, about: own.ParsedData | own.StoredData
) -> str:
    """Show the menu of networks, and return the chosen backbone as "+NAME", or "" for none."""
    if about.kind != "images":
        return ""
    base, _, chosen = settings["data"].partition("+")
    usable = [name for name, backbone in BACKBONES.items() if find_spec(backbone.library)]
    if draft and not base:
        default = _FOR_PHOTOS if about.is_photos and _FOR_PHOTOS in usable else ""
        chosen = default if draft.backbone is None else draft.backbone
    titles = {"": "Small CNN, from scratch"}
    offered = filter(None, [*usable, chosen])
    titles |= {name: f"Pretrained {backbones.named(name).title}" for name in offered}

    def change(new: str) -> None:
        if new not in titles and not re.fullmatch(backbones.HUB_NAME, new := new.strip()):
            st.toast("Type the name of a model on the Hugging Face hub, as OWNER/MODEL.")
            new = chosen
        settings.edit("data", base and "+".join(filter(None, (base, new))))
        if draft:
            draft.backbone = new

    st.selectbox(
        "Network",
        titles,
        list(titles).index(chosen),
        lambda name: titles.get(name, name),
        accept_new_options=_FOR_PHOTOS in usable and shell.visitor().is_teacher,
        label_visibility="collapsed",
        width=240,
        **widget_sync.of("data-network", chosen, change),
    )
    return f"+{chosen}" if chosen else ""


def _open_in_lab(name: str, examples: int) -> None:
    if not catalogue.is_present(name):
        verdicts.ask(name, examples, features_only=True)
        st.session_state["data for the lab"] = name
        return
    shell.mount("pages/leave", {"to": f"./?{urlencode({'data': name})}"})


def actions(settings: Form[Link], draft: Draft | None, *, is_busy: bool) -> None:
    about = draft.parsed if draft and draft.parsed else own.about(settings["data"])
    verdict = verdicts.stored_verdict(settings["data"])
    is_answered = bool(verdict and verdicts.has_model(verdict))
    with st.container(horizontal=True, vertical_alignment="center"):
        suffix = _backbone(settings, draft, about)
        wants_verdict = st.button(
            "Does GDVM help here?", type="primary", disabled=is_busy or is_answered
        )
        wants_lab = st.button("See it train in the Lab")
    if suffix and not (settings["data"] and catalogue.is_present(settings["data"])):
        st.caption(
            "A pretrained network is downloaded on its first use, and is not trained further."
            + (_OTHER_MODELS if shell.visitor().is_teacher else "")
        )
    elif not suffix and about.is_photos:
        advice = "On photos, a pretrained network usually does far better."
        if not find_spec("transformers"):
            advice += ' It needs `pip install ".[backbones]"`.'
        st.caption(advice)
    if not is_busy and (waiting := st.session_state.pop("data for the lab", None)):
        wants_lab = wants_lab or (waiting == settings["data"] and catalogue.is_present(waiting))
    if not (wants_verdict or wants_lab):
        return
    with shell.reported():
        name = settings["data"] = (draft.keep() if draft else own.base(settings["data"])) + suffix
        if wants_lab:
            settings.publish()  # The page is about to be left, and Back must find the data.
            _open_in_lab(name, about.n_samples)
        elif not ((verdict := verdicts.stored_verdict(name)) and verdicts.has_model(verdict)):
            verdicts.ask(name, about.n_samples)
        if wants_verdict:
            settings.hold()
            st.rerun()


def heading(settings: Form[Link], draft: Draft | None) -> None:
    owner = shell.visitor().id
    if draft and (parsed := draft.parsed):
        title = own.about(draft.name, owner).title if draft.name else parsed.title
        shape, classes = parsed.input_shape, parsed.classes
        data_preview.headline(title, parsed.n_samples, shape, len(classes), parsed.task)
    else:
        stored, data = (
            own.about(settings["data"], owner),
            catalogue.load(own.base(settings["data"])),
        )
        shape, classes = data.input_shape, data.classes
        data_preview.headline(stored.title, stored.n_samples, shape, len(classes), stored.task)


def _leave_out(settings: Form[Link], draft: Draft | None, columns: tuple[str, ...]) -> None:
    if draft:
        settings.edit("data", "")
        choices = draft.choices
        used = [column for column in choices.use if column not in columns]
        draft.choose(leave_out=tuple(dict.fromkeys([*choices.leave_out, *columns])), use=used)
        return
    with shell.reported():
        name, visitor = settings["data"], shell.visitor()
        stored, warnings = own.about(name, visitor.id), own.warnings(name, visitor.id)
        reduced = replace(own.without(name, columns), title=stored.title, warnings=warnings)
        visitor.check_upload(stored.size, f"{name} {columns}")
        settings.edit("data", own.keep(reduced, visitor.id))


def warnings(settings: Form[Link], draft: Draft | None) -> None:
    """Show the warnings, above the buttons that train."""
    parsed = draft.parsed if draft else None
    leaks = parsed.leaks if parsed else own.leaks(settings["data"])
    leak_warnings = {leak.warning for leak in leaks}
    texts = parsed.warnings if parsed else own.warnings(settings["data"], shell.visitor().id)
    if others := [text for text in texts if text not in leak_warnings]:
        st.warning("  \n".join(map(shell.plain, others)))
    for leak in leaks:
        text, offer = st.columns([6, 1], vertical_alignment="center")
        text.warning(shell.plain(leak.warning))
        offer.button(
            "Leave it out" if len(leak.columns) == 1 else "Leave them out",
            f"data-leak-{leak.columns}",
            on_click=_leave_out,
            args=(settings, draft, leak.columns),
            width="stretch",
        )


def verdict(settings: Form[Link]) -> None:
    if stored := verdicts.stored_verdict(settings["data"]):
        st.subheader("The verdict")
        verdicts.show(stored)


def preview(settings: Form[Link], draft: Draft | None) -> None:
    st.subheader("How it was read")
    if draft and draft.parsed:
        data_preview.controls(settings, draft)
        data_preview.show_parsed(draft.parsed)
    else:
        data_preview.stored(settings["data"])


def problem(settings: Form[Link], draft: Draft) -> None:
    (st.warning if isinstance(draft.error, own.Ambiguous) else st.error)(shell.plain(draft.error))
    data_preview.controls(settings, draft)
