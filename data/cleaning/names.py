"""Who each player is. Spellings are merged only where one reading is possible."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import combinations, islice

import pandas as pd

from halfpoint.data.cleaning.rounds import seats_taken_twice
from halfpoint.data.cleaning.spelling import Spelling, words
from halfpoint.data.games import SIDES, fide_ids, numbers_in, players_in, seats
from halfpoint.data.reading.columns import each_value, tidy_name
from halfpoint.system.errors import InputError, listing, unknown
from halfpoint.system.notices import collecting, notify, pass_on, remark

_MOST_NAMESAKES = 50  # a word shared by more names than this, such as "Player", is no clue
_MOST_NOTICES = 100
_RATED_APART = 500  # Elo points, between one name's best rating and another's worst
_NUMBERS_AFTER = re.compile(r"(.*[^\W\d].*?) ?[(\[]((?:[\d½.,/ ;:]|unr\.?)+)[)\]]")
_RATING = re.compile(r"\b(?:[89]\d\d|[12]\d{3})\b")
_LEAST_SHARE = 0.5  # of the names


def with_aliases(games: pd.DataFrame, aliases: Mapping[str, str], *, strict: bool) -> pd.DataFrame:
    """Rename players as the user says. An event file may name spellings that have not appeared yet."""
    if not aliases:
        return games
    present = list(dict.fromkeys([*games["white"].unique(), *games["black"].unique()]))
    renamed: dict[str, str] = {}
    for alias, name in aliases.items():
        matches = [p for p in present if p == tidy_name(alias)] or [
            p for p in present if p and words(p) == words(alias)
        ]
        if strict and not matches:
            raise unknown("player", alias, present)
        renamed |= dict.fromkeys(matches, tidy_name(name))
    if not renamed:
        return games
    merged = games.assign(**{side: games[side].replace(renamed) for side in SIDES})
    if (met := (merged["white"] == merged["black"]) & (games["white"] != games["black"])).any():
        white, black = games.loc[met.idxmax(), list(SIDES)]
        raise InputError(f"The aliases make one person of {white} and {black}, who played each other.")
    remark("names", f"Aliases applied: {listing((f'{old} = {new}' for old, new in renamed.items()), 50)}.")
    return merged


def merge_names(games: pd.DataFrame, preferred: Mapping[str, str]) -> pd.DataFrame:
    """Give each person one name. `preferred` maps the spellings that must be kept to a FIDE id, or to ""."""
    games = _namesakes_apart(games)
    people = _People(games, preferred)
    with collecting() as doubts:
        people.merge_by_id()
        people.merge_by_words()
        people.merge_by_initials()
        for doubt in islice(people.lookalikes(), _MOST_NOTICES):
            notify("names", doubt)

    renamed = people.renamed()
    for new, old in islice(renamed.items(), _MOST_NOTICES):
        remark("names", f"Merged {' and '.join(map(repr, old))} into '{new}', by {people.reasons[new]}.")
    pass_on(dict.fromkeys(doubts[:_MOST_NOTICES]))
    if len(renamed) > _MOST_NOTICES:
        remark("names", f"Merged the spellings of {len(renamed) - _MOST_NOTICES:,} more players.")
    if not renamed:
        return games
    new_name = {old: new for new, olds in renamed.items() for old in olds}
    return games.assign(**{side: each_value(games[side], lambda name: new_name.get(name, name)) for side in SIDES})


class _People:
    """Which spellings are one person, as far as they have been merged."""

    def __init__(self, games: pd.DataFrame, preferred: Mapping[str, str]) -> None:
        self.games, self.preferred = games, preferred
        self.names = [
            name
            for name in dict.fromkeys([*preferred, *(n for s in SIDES for n in games[s].unique().tolist())])
            if name
        ]
        self.of = {name: [name] for name in self.names}  # a person is the list of their spellings
        self.ids = dict(_ids(games)) | {name: n for name, n in preferred.items() if n}
        self.reasons: dict[str, str] = {}
        self._cards: dict[str, tuple[set[str], dict[int, str]]] = {}
        self.spellings = [Spelling.of(name) for name in self.names]
        self._by_word = defaultdict(list)
        for spelling in self.spellings:
            for word in {word for reading in spelling.readings for word in reading}:
                self._by_word[word].append(spelling)

    def merge_by_id(self) -> None:
        for names in _grouped((number, name) for name, number in self.ids.items()):
            self._merge_all(names, "their FIDE id")

    def merge_by_words(self) -> None:
        """Merge names that have the same words, in any order."""
        for group in _grouped((tuple(sorted(reading)), one) for one in self.spellings for reading in one.readings):
            if all(a.same_words(b) for a, b in combinations(group[:_MOST_NAMESAKES], 2)):
                self._merge_all([one.text for one in group], "their spelling")

    def merge_by_initials(self) -> None:
        """Merge each name that has initials into the one person whom it can abbreviate."""
        for short in sorted((one for one in self.spellings if one.initials), key=lambda one: -len(one.text)):
            fuller = self._others(short, short.abbreviates)
            if len({id(self.of[name]) for name in fuller}) == 1 and not self._are_rated_apart(short.text, fuller[0]):
                self._merge_all([short.text, fuller[0]], "their initials")

    def _are_rated_apart(self, first: str, second: str) -> bool:
        """An initial fits many people, and in an archive the one whom it names may never be written in full."""
        one, other = (self._ratings.reindex(self.of[name]) for name in (first, second))
        return max(one["min"].min() - other["max"].max(), other["min"].min() - one["max"].max()) > _RATED_APART

    @cached_property
    def _ratings(self) -> pd.DataFrame:
        ratings = {f"{side}_rating": numbers_in(self.games, f"{side}_rating") for side in SIDES}
        return seats(self.games.assign(**ratings), own=["rating"]).groupby("name")["rating"].agg(["min", "max"])

    def lookalikes(self) -> Iterator[str]:
        """A sentence for each name that resembles another person's."""
        for one in self.spellings:
            if alike := self._others(one, one.resembles):
                others = " or ".join(map(repr, alike[:4]))
                yield f"'{one.text}' may be {others}, but was kept apart. If so, use --alias."

    def _others(self, one: Spelling, fits: Callable[[Spelling], bool]) -> list[str]:
        """Other people's names that share a word with this one, fit it, and are not surely someone else's."""
        lists = [self._by_word[word] for reading in one.readings for word in reading if len(word) > 1]
        near = {other.text: other for some in lists if len(some) <= _MOST_NAMESAKES for other in some}
        others = (name for name in near if self.of[name] is not self.of[one.text])
        return [name for name in others if fits(near[name]) and not self.differ(one.text, name)]

    def _merge_all(self, names: Sequence[str], reason: str) -> None:
        """Merge every one of `names`, or none if any two are surely different people."""
        if len(names) > _MOST_NAMESAKES or any(self.differ(a, b) for a, b in combinations(names, 2)):
            notify("names", f"{listing(map(repr, names), 4)} look alike by {reason}, but can't all be one person.")
            return
        person = list(dict.fromkeys(spelling for name in names for spelling in self.of[name]))
        for spelling in person:
            self.of[spelling] = person
            self.reasons.setdefault(spelling, reason)

    def differ(self, first: str, second: str) -> bool:
        """Whether they have different FIDE ids, met, or had different opponents in one round."""
        if self.of[first] is self.of[second]:
            return False
        for a, b in ((a, b) for a in self.of[first] for b in self.of[second]):
            (opponents, mine), (_, theirs) = self._card(a), self._card(b)
            if len({self.ids.get(a), self.ids.get(b)} - {None}) > 1 or b in opponents:
                return True
            if not all(self._may_be_one(other, theirs[number]) for number, other in mine.items() if number in theirs):
                return True
        return False

    def _may_be_one(self, first: str, second: str) -> bool:
        """Of two opponents in one round. If so, it is one game recorded twice, or one mini-match."""
        if first in self.ids and second in self.ids:
            return bool(self.ids[first] == self.ids[second])
        if not first or not second:
            return False
        one, other = Spelling.of(first), Spelling.of(second)
        return one.same_words(other) or one.abbreviates(other) or other.abbreviates(one)

    def renamed(self) -> dict[str, list[str]]:
        """Each merged person's best spelling, and their others."""

        def merit(name: str) -> tuple[object, ...]:
            spelling = Spelling.of(name)
            plain_case = not (name.isupper() or name.islower())
            return (
                name in self.preferred,
                not spelling.initials,
                plain_case,
                not name.isascii(),
                "," in name,
                -order[name],
            )

        order = {name: at for at, name in enumerate(self.names)}
        merged = {id(person): person for person in self.of.values() if len(person) > 1}.values()
        return {(best := max(person, key=merit)): [name for name in person if name != best] for person in merged}

    @cached_property
    def _rows(self) -> list[Mapping[str, Sequence[int]]]:
        return [self.games.groupby(side).indices for side in SIDES]

    def _card(self, name: str) -> tuple[set[str], dict[int, str]]:
        if name not in self._cards:
            opponents, rounds = set[str](), dict[int, str]()
            for side, rows in enumerate(self._rows):
                mine = rows.get(name, [])
                for other, number in zip(
                    self.games[SIDES[1 - side]].array[mine], self.games["round"].array[mine], strict=True
                ):
                    opponents.add(other)
                    if not pd.isna(number):
                        rounds[number] = other
            self._cards[name] = (opponents, rounds)
        return self._cards[name]


def _grouped[T](pairs: Iterable[tuple[object, T]]) -> list[list[T]]:
    groups: dict[object, dict[T, None]] = defaultdict(dict)
    for key, item in pairs:
        groups[key][item] = None
    return [list(group) for group in groups.values() if len(group) > 1]


def _ids(games: pd.DataFrame) -> list[tuple[str, str]]:
    """The distinct pairs of a name and a FIDE id."""
    if not any(f"{side}_fide_id" in games for side in SIDES):
        return []
    ids = seats(games.assign(**{f"{side}_id": fide_ids(games, side) for side in SIDES}), own=["id"])[["name", "id"]]
    return [(name, number) for name, number in ids.drop_duplicates().to_numpy().tolist() if name and number]


def _namesakes_apart(games: pd.DataFrame) -> pd.DataFrame:
    if len(dict(ids_by_name := _ids(games))) == len(ids_by_name):
        return games
    names = pd.Series([name for name, _ in ids_by_name])
    shared = names[names.duplicated()].unique()
    remark("names", f"Different FIDE ids share the name {listing(shared)}, so each is shown with its id.")
    for side in (side for side in SIDES if f"{side}_fide_id" in games):
        ids = fide_ids(games, side)
        games = games.assign(
            **{side: games[side].mask(games[side].isin(shared) & (ids != ""), games[side] + " (" + ids + ")")}
        )
    return games


def without_numbers_after_names(games: pd.DataFrame, known: Collection[str]) -> pd.DataFrame:
    """Take off a rating or a score in brackets, as in "Giri, A (2755 1½)", if most names have one and it changes.

    Not if they tell namesakes apart, or if the names are `known` as they are written.
    """
    names = players_in(games)
    matches = {name: match for name in names if name[-1] in ")]" and (match := _NUMBERS_AFTER.fullmatch(name))}
    if len(matches) <= _LEAST_SHARE * len(names) or any(name in matches for name in known):
        return games
    bare = {name: match[1] for name, match in matches.items()}
    shorn = games.assign(**{side: games[side].map(bare).fillna(games[side]).astype("str") for side in SIDES})
    meets_a_namesake = ((shorn["white"] == shorn["black"]) & (games["white"] != games["black"])).any()
    numbered = games["round"].notna()
    if meets_a_namesake or seats_taken_twice(shorn[numbered]) > seats_taken_twice(games[numbered]):
        return games

    do_change = len(players_in(shorn)) < len(names)
    ratings = {name: float(rating[0]) for name, match in matches.items() if (rating := _RATING.search(match[2]))}
    if ratings and games[[f"{side}_rating" for side in SIDES]].isna().all(axis=None):
        notify("names", f"The numbers in brackets after the names, as in '{min(ratings)}', were read as ratings.")
        rated = {f"{side}_rating": games[side].map(ratings).astype(float) for side in SIDES}
        return (shorn if do_change else games).assign(**rated)
    if not do_change:
        return games
    remark("names", f"The numbers in brackets after the names, as in '{min(matches)}', were left out.")
    return shorn


def probable_doubles(games: pd.DataFrame, likeness: float) -> list[tuple[str, str]]:
    """Find nearly equal names that share no round and no game. Where all play every round, that is a typing slip."""
    games = games[games["round"].notna() & (games["black"] != "")]
    if games["round"].nunique() < 3 or len(games) > 20_000:
        return []
    rounds, ids = defaultdict[str, set[int]](set), dict(_ids(games))
    for number, *names in zip(*(games[column].tolist() for column in ("round", *SIDES)), strict=True):
        for name in names:
            rounds[name].add(number)
    return [
        (a, b)
        for a, b in combinations(sorted(rounds, key=lambda name: -len(rounds[name])), 2)
        if not rounds[a] & rounds[b]
        and not (a in ids and b in ids)
        and SequenceMatcher(None, " ".join(sorted(words(a))), " ".join(sorted(words(b)))).ratio() > likeness
    ]
