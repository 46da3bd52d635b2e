"""What a forecast rests on: where each fact about an event came from, and the questions that are still open."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

GIVEN, FILE, CATALOGUE, INFERRED = SOURCES = ("given", "file", "catalogue", "inferred")  # the first of them wins
OPEN = "open"
FACTS = ("format", "rounds", "rules", "speed")
OF_THE_LENGTH = frozenset(("format", "rounds"))

type Sources = Mapping[str, str]  # by fact. One that is missing was inferred


class Stated[T](NamedTuple):
    value: T
    source: str


class Question(str):
    """A notice that stops a forecast: the games allow two ordinary readings, which give different odds.

    Its text names both, and the flag for each. `about` is what it leaves open: some of `FACTS`, or another matter.
    """

    about: tuple[str, ...]

    def __new__(cls, about: str | tuple[str, ...], text: str) -> "Question":
        question = super().__new__(cls, text)
        question.about = (about,) if isinstance(about, str) else about
        return question

    def __getnewargs__(self) -> tuple[tuple[str, ...], str]:  # type: ignore[override]
        return self.about, str(self)

    @property
    def is_of_the_length(self) -> bool:
        return OF_THE_LENGTH.issuperset(self.about)


def questions_in(notices: Iterable[str]) -> tuple[Question, ...]:
    """The widest first, since its answer may settle the others."""
    questions = dict.fromkeys(notice for notice in notices if isinstance(notice, Question))
    return tuple(sorted(questions, key=lambda question: not {"groups", "phases", "field"}.intersection(question.about)))


def without_questions(notices: Iterable[str]) -> tuple[str, ...]:
    return tuple(notice for notice in notices if not isinstance(notice, Question))
