"""Build and parse the catalogue names of own data.

A name is own-HASH, then optionally a split such as -3 or -all, then optionally +BACKBONE.
"""

import re
from typing import NamedTuple

from gdvm.data.backbones import HUB_NAME
from gdvm.data.own.splits import EVERYTHING
from gdvm.errors import InputError, check_whole

_NAME = re.compile(
    rf"(own-[0-9a-f]{{12}})(?:-({EVERYTHING}|[1-9][0-9]{{0,3}}))?(?:\+([\w-]+|{HUB_NAME}))?"
)


class Name(NamedTuple):
    base: str
    form: str
    backbone: str

    def __str__(self) -> str:
        split = f"-{self.form}" if self.form else ""
        backbone = f"+{self.backbone}" if self.backbone else ""
        return self.base + split + backbone


def is_own(name: str) -> bool:
    """Whether the name has the form of own data. The data need not exist."""
    return bool(_NAME.fullmatch(name))


def parsed(name: str) -> Name:
    if not (match := _NAME.fullmatch(name)):
        raise InputError(f"{name!r} does not name data of your own. Add it on the Data page.")
    return Name(*match.groups(""))


def base(name: str) -> str:
    return parsed(name).base


def split(name: str, k: int) -> str:
    """The name of the k-th random split, which holds out a fifth of the examples for the test."""
    return str(parsed(name)._replace(form=str(check_whole("The split", k, 1, 9999))))


def everything(name: str) -> str:
    """The name of the split that uses every example for the pool or for validation.

    Its test examples are therefore not held out.
    """
    return str(parsed(name)._replace(form=EVERYTHING))


def is_everything(name: str) -> bool:
    return is_own(name) and parsed(name).form == EVERYTHING
