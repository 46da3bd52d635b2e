"""Who is who across an archive. Each spelling is placed when it first appears, so later games change nothing."""

from collections import defaultdict
from dataclasses import dataclass, field

from halfpoint.data.cleaning.spelling import Spelling

RATINGS_APART = 200  # at most, for two spellings to be one person
_MOST_NAMESAKES = 100


@dataclass
class Person:
    number: int
    spellings: list[Spelling]
    fide_id: str
    rating: float

    @property
    def name(self) -> str:
        """The spelling that says most."""
        return max(self.spellings, key=lambda one: (not one.initials, bool(one.surnames), len(one.text))).text


@dataclass
class Register:
    people: list[Person] = field(default_factory=list)
    _seen: dict[tuple[str, str], Person] = field(default_factory=dict)
    _by_id: dict[str, Person] = field(default_factory=dict)
    _spelt: dict[str, Person | None] = field(default_factory=dict)  # None where two people share a spelling
    _by_word: defaultdict[str, dict[int, Person]] = field(default_factory=lambda: defaultdict(dict))

    def person(self, name: str, fide_id: str, rating: float) -> Person:
        if (name, fide_id) not in self._seen:
            self._seen[name, fide_id] = self._entered(Spelling.of(name), fide_id, rating)
        return self._seen[name, fide_id]

    def known(self, name: str, fide_id: str) -> Person | None:
        """For a game that gives no rating to place a name by: only someone of that id, or of that very spelling."""
        return (
            self._seen.get((name, fide_id)) or self._by_id.get(fide_id) or (None if fide_id else self._spelt.get(name))
        )

    def _entered(self, spelling: Spelling, fide_id: str, rating: float) -> Person:
        person = self._by_id.get(fide_id) or self._only_fit(spelling, fide_id, rating)
        if person is None:
            person = Person(len(self.people), [], fide_id, rating)
            self.people.append(person)
        person.spellings += [spelling] * (spelling not in person.spellings)
        self._spelt[spelling.text] = person if self._spelt.get(spelling.text, person) is person else None
        if fide_id:
            person.fide_id, self._by_id[fide_id] = fide_id, person
        for word in spelling.clues:
            self._by_word[word][person.number] = person
        return person

    def _only_fit(self, spelling: Spelling, fide_id: str, rating: float) -> Person | None:
        """Every known spelling must fit, or "Smith,J" would make one person of John and Jane."""
        lists = (self._by_word.get(word, {}) for reading in spelling.readings for word in reading)
        near = {number: one for some in lists if len(some) <= _MOST_NAMESAKES for number, one in some.items()}
        fitting = [
            one
            for one in near.values()
            if abs(one.rating - rating) <= RATINGS_APART
            and not (fide_id and one.fide_id)
            and (spelling in one.spellings or all(map(spelling.could_be, one.spellings)))
        ]
        fitting = [one for one in fitting if spelling in one.spellings] or fitting
        return fitting[0] if len(fitting) == 1 else None
