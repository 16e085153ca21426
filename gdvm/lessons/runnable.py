"""Check that the runs and links that a lesson asks for exist, before a student asks for them."""

from collections.abc import Mapping

from gdvm.data import catalogue, own
from gdvm.errors import InputError, check_choice
from gdvm.lessons import arms, quantities
from gdvm.lessons.quantities import Settings
from gdvm.spec.link import Link, Values
from gdvm.spec.recipe import DEFAULTS
from gdvm.views import page_links
from gdvm.views.lab_link import LabLink

_OF_STREAMLIT = ("embed", "embed_options")


def _is_here(settings: Values) -> bool:
    """Whether the data is on this machine. A lesson is also read where it is only marked."""
    name = settings.get("data", DEFAULTS["data"])
    if not own.is_own(name):
        catalogue.check_name(name)
    return catalogue.is_present(name)


def _check_classes(link: LabLink, values: Values) -> None:
    if not (data := link.data(values)):
        return
    if values["label"]:
        check_choice("label", values["label"], data.classes)
    if values["classes"]:
        in_a_link = [name.replace("~", "").strip() for name in data.classes]
        names = [
            check_choice("A class", name.strip(), in_a_link)
            for name in values["classes"].split("~")
        ]
        if len(set(names)) != 3:
            raise InputError("Name three different classes, as in classes=4~7~9.")


def check_run(settings: Settings, listed: arms.Arms) -> None:
    """Raise an InputError unless these arms can be trained and shown with these settings."""
    link = LabLink()
    if _is_here(settings):
        values = quantities.complete(link, settings)
        if link.data(values):
            arms.comparison(link, values, listed).resolved()
            _check_classes(link, values)


def check_link(page: str, query: Mapping[str, str]) -> None:
    """Raise an InputError unless the page reads every parameter of this link."""
    link: Link = LabLink() if page == "lab" else page_links.BY_PAGE[page]
    given = {name: text for name, text in query.items() if name not in _OF_STREAMLIT}
    if page == "lab" and not _is_here(given):
        del given["data"]
        link.require(given)
        return
    values = link.require(given)
    if isinstance(link, LabLink) and link.data(values):
        link.comparison(values).resolved()
        _check_classes(link, values)
    if page == "score_spaces":
        page_links.check_score_model(values)
