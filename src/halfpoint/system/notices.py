"""What a piece of work has to tell its user: all that it merged, dropped, assumed or could not settle.

A step calls `notify`, and whoever makes the result gathers what was said with `collecting`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum
from typing import Any, Self


class Weight(IntEnum):
    REMARK = 1  # routine, and asks nothing of the user
    CHECK = 2  # a guess or a loss, which the user should look at
    CAUTION = 3  # the figures may mislead, so it stands beside them
    QUESTION = 4  # there are no odds until it is answered


class Notice(str):
    """A sentence for the user. Its `kind` is what it is about, such as `"names"`."""

    kind: str
    weight: Weight

    def __new__(cls, kind: str, text: str, weight: Weight = Weight.CHECK) -> Self:
        notice = super().__new__(cls, text)
        notice.kind, notice.weight = kind, weight
        return notice

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.kind, str(self)


_collected: ContextVar[list[Notice]] = ContextVar("notices")


@contextmanager
def collecting() -> Iterator[list[Notice]]:
    """The notices that are given inside the block, in order. An outer block doesn't get them."""
    notices: list[Notice] = []
    token = _collected.set(notices)
    try:
        yield notices
    finally:
        _collected.reset(token)


def notify(kind: str, text: str, weight: Weight = Weight.CHECK) -> None:
    pass_on([Notice(kind, text, weight)])


def remark(kind: str, text: str) -> None:
    notify(kind, text, Weight.REMARK)


def pass_on(notices: Iterable[Notice]) -> None:
    """Give notices that are already made. Outside `collecting` this is a LookupError, so that none is lost."""
    _collected.get().extend(notices)


def to_check(notices: Iterable[str]) -> list[str]:
    """Each once, without the routine remarks."""
    return [each for each in dict.fromkeys(notices) if getattr(each, "weight", Weight.CHECK) > Weight.REMARK]
