"""What a forecast rests on: where each fact about an event came from, and the questions that are still open."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from halfpoint.system.errors import InputError
from halfpoint.system.notices import Notice, Weight, pass_on

GIVEN, FILE, CATALOGUE, INFERRED = SOURCES = ("given", "file", "catalogue", "inferred")  # the first of them wins
OPEN = "open"
FACTS = ("format", "rounds", "rules", "speed")
OF_THE_LENGTH = frozenset(("format", "rounds"))

type Sources = Mapping[str, str]  # by fact. One that is missing was inferred


class Stated[T](NamedTuple):
    value: T
    source: str


class Question(Notice):
    """A notice that stops a forecast: the games allow two ordinary readings, which give different odds.

    Its text names both, and the flag for each. `about` is what it leaves open: some of `FACTS`, or another matter.
    """

    about: tuple[str, ...]

    def __new__(cls, about: str | tuple[str, ...], text: str) -> Self:
        matters = (about,) if isinstance(about, str) else about
        question = super().__new__(cls, matters[0], text, Weight.QUESTION)
        question.about = matters
        return question

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.about, str(self)

    @property
    def is_of_the_length(self) -> bool:
        return OF_THE_LENGTH.issuperset(self.about)


def ask(about: str | tuple[str, ...], text: str) -> None:
    """Give a `Question` as a notice."""
    pass_on([Question(about, text)])


def questions_in(notices: Iterable[str]) -> tuple[Question, ...]:
    """Pick out the questions, the widest first, since its answer may settle the others."""
    questions = dict.fromkeys(notice for notice in notices if isinstance(notice, Question))
    return tuple(sorted(questions, key=lambda question: not {"groups", "phases", "field"}.intersection(question.about)))


class SeveralEvents(InputError):
    """The games are of more than one event, and none was chosen."""
