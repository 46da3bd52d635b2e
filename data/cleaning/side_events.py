"""Games under another Event tag that belong to an event all the same: its armageddons, its play-off, or strays."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from halfpoint.data.cleaning.repeats import several_games_a_round
from halfpoint.data.cleaning.spelling import same_people
from halfpoint.data.games import PAIR, SIDES, by_pair, half_points, last_round, players_in, seats, text_in, years_of
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.data.reading.headers import EXTRA_GAMES
from halfpoint.data.results import DRAW, PENDING

NEAR = pd.Timedelta(days=7)
_FAST = ("rapid", "blitz", "bullet")
_OTHER_CHESS = ("960", "freestyle", "fischer random", "blindfold", "exhibition", "simul")
_MOST_EVENTS = 200  # with more in a file, only those whose names are spelt as in the host are looked at


@dataclass(frozen=True)
class SideEvent:
    host: str
    role: str  # for a notice
    label: str = ""  # which is added to its rounds' labels
    rounds: Mapping[int, int] = field(default_factory=dict)  # by row, where they change

    def joined(self, games: pd.DataFrame, rows: pd.Series) -> pd.DataFrame:
        rounds = pd.Series(dict(self.rounds), dtype="Int64").reindex(games.index).fillna(games["round"])
        return games.assign(round=rounds, _label=games["_label"].mask(rows, games["_label"] + " " + self.label))


def find_side_events(games: pd.DataFrame, names: pd.Series, hosts: Sequence[str]) -> dict[str, SideEvent]:
    """Find each event that is smaller than just one of the hosts, at its time, among its players, and fits into it."""
    rows_of, claims = names.groupby(names).indices, dict[str, list[SideEvent]]()
    for host in hosts:
        main = games.iloc[rows_of[host]]
        players = sorted(players_in(main))
        among = rows_of if len(rows_of) <= _MOST_EVENTS else names[games["white"].isin(players)].unique()
        for name in among:
            other = games.iloc[rows_of[name]]
            if name == host or not _is_lesser(other, main) or _are_near(main, other) is False:
                continue
            spellings = same_people(sorted(players_in(other)), players)
            if spellings.keys() != players_in(other):
                continue
            other = _respelt(other, spellings)
            if side_event := next(filter(None, (role(host, main, other) for role in _ROLES)), None):
                claims.setdefault(name, []).append(side_event)

    # Of a play-off's two stages, neither is the other's host.
    direct = {name: [each for each in found if each.host not in claims] for name, found in claims.items()}
    return {name: found[0] for name, found in direct.items() if len(found) == 1}


def as_part_of(host: str, main: pd.DataFrame, other: pd.DataFrame) -> SideEvent:
    """Find the place of an event that the user joins to the host: more of its rounds, or games that decide ties."""
    other = _respelt(other, same_people(sorted(players_in(other)), sorted(players_in(main))))
    if sequel := _later_stages(host, main, other) or _more_of_a_match(host, main, other):
        return sequel
    everyone = players_in(other) >= players_in(main) and len(players_in(main)) > 2
    if other["round"].notna().all() and not _clashes(main, other) and (everyone or len(players_in(other)) > 4):
        return SideEvent(host, "part")
    armageddons = _armageddons(host, main, other.assign(_label="armageddon")) if len(players_in(other)) > 3 else None
    if everyone and not armageddons:
        later = other["round"] + last_round(main)
        return SideEvent(host, "the next cycle", rounds=later.dropna().to_dict())
    return armageddons or _strays(host, main, other) or SideEvent(host, "the play-off", "playoff")


def _respelt(games: pd.DataFrame, spellings: Mapping[str, str]) -> pd.DataFrame:
    return games.assign(**{side: games[side].replace(dict(spellings)) for side in SIDES})


def _is_labelled(games: pd.DataFrame) -> bool:
    return bool(games["_label"].str.contains(EXTRA_GAMES, case=False).all())


def _is_lesser(other: pd.DataFrame, main: pd.DataFrame) -> bool:
    """A play-off may be the longer, if it is called one."""
    if _is_labelled(other) != _is_labelled(main):
        return _is_labelled(other)
    return (len(other), main.index[0]) < (len(main), other.index[0])


def _says_more(other: pd.DataFrame, main: pd.DataFrame, words: Sequence[str]) -> bool:
    """Whether its Event tag has one of these words, and the host's has not."""
    theirs, ours = (" ".join(text_in(games, "event").unique()).lower() for games in (other, main))
    return any(word in theirs and word not in ours for word in words)


def _is_of_another_kind(other: pd.DataFrame, main: pd.DataFrame) -> bool:
    """Whether its words keep it out of the host's own schedule: as a play-off, faster chess or a variant."""
    return _is_labelled(other) or _says_more(other, main, _OTHER_CHESS + _FAST)


def _days(games: pd.DataFrame) -> pd.Series:
    dates = text_in(games, "date")
    return pd.to_datetime(dates[dates.str.fullmatch(ISO_DATE)], format="%Y-%m-%d", errors="coerce").dropna()


def _are_near(main: pd.DataFrame, other: pd.DataFrame) -> bool | None:
    """None if their dates don't say."""
    ours, theirs = _days(main), _days(other)
    if len(ours) and len(theirs):
        # Some files give every game the first day's date, so each round is allowed two days.
        end = max(ours.max(), ours.min() + pd.Timedelta(days=2 * min(last_round(main), 30)))
        return bool(ours.min() - NEAR <= theirs.min() and theirs.max() <= end + NEAR)
    years = [set(years_of(games).dropna()) for games in (main, other)]
    return False if all(years) and not years[0] & years[1] else None


def _armageddons(host: str, main: pd.DataFrame, other: pd.DataFrame) -> SideEvent | None:
    """Nearly all repeat a drawn game, with its colours. Any others are a play-off."""
    if len(players_in(main)) <= 2:
        return None
    draws = main[main["result"].isin((DRAW, PENDING))]
    pairs, drawn = (pd.MultiIndex.from_frame(games[["white", "black"]]) for games in (other, draws))
    repeats = pairs.isin(drawn)
    if is_called_so := other["_label"].str.contains("armageddon", case=False).all():
        fits = repeats.mean() >= 0.5
    else:
        fits = (
            repeats.all()
            and len(players_in(other)) > 3
            and len(other) >= 0.8 * len(draws)
            and bool(_are_near(main, other))
        )
    if not fits or (len(draws) == len(main) and not is_called_so):
        return None
    return SideEvent(host, "the armageddons", "armageddon")


def _play_off(host: str, main: pd.DataFrame, other: pd.DataFrame) -> SideEvent | None:
    """It is called one. Or it follows at once, between players who finished level in first place."""
    if not _is_labelled(other):
        totals, ours, theirs = half_points(main), _days(main), _days(other)
        leaders = set(totals.index[totals == totals.max()])
        follows = bool(_are_near(main, other)) and theirs.min() >= ours.max()
        are_level = players_in(other) == leaders and not 2 < len(leaders) == len(totals)
        if _says_more(other, main, _OTHER_CHESS) or not (follows and are_level and (main["result"] != PENDING).all()):
            return None
    return SideEvent(host, "the play-off", "playoff")


def _strays(host: str, main: pd.DataFrame, other: pd.DataFrame) -> SideEvent | None:
    """A few games that fill gaps: their players have no other game in those rounds, or have not yet met."""
    if len(other) > max(1, len(main) // 2) or _is_of_another_kind(other, main):
        return None
    both = pd.concat([main, other])
    if both["round"].isna().any():
        is_new = ~by_pair(both).duplicated(PAIR)
        fits = len(other) <= max(1, len(main) // 10) and is_new[other.index].all()
    else:
        fits = not _clashes(main, other) and last_round(other) <= last_round(main) + 1
    return SideEvent(host, "part") if fits else None


def _more_of_a_match(host: str, main: pd.DataFrame, other: pd.DataFrame) -> SideEvent | None:
    """Its rounds go on from the host's, at one game a day."""
    if len(players_in(main)) != 2 or _is_of_another_kind(other, main):
        return None
    next_rounds = range(last_round(main) + 1, last_round(main) + 1 + len(other))
    goes_on = sorted(other["round"].fillna(0)) == list(next_rounds) and _days(other).nunique() == len(other)
    return SideEvent(host, "part") if goes_on else None


def _later_stages(host: str, main: pd.DataFrame, other: pd.DataFrame) -> SideEvent | None:
    """The host is a knockout so far, and these are later matches between those who are still in it."""
    if other["round"].hasnans or _is_of_another_kind(other, main):
        return None
    if len(players_in(main)) < 4 or not several_games_a_round(main) or _days(other).min() < _days(main).max():
        return None
    ours, theirs = (set(by_pair(games)[PAIR].itertuples(index=False)) for games in (main, other))
    has_room = len(ours) + len(theirs) <= len(players_in(main))  # a match for each who goes out, and for third place
    if not has_room or ours & theirs or not players_in(other) <= _still_playing(main):
        return None
    # Stages under several tags must come in order: by date, or else the larger first. The knockout closes any gaps.
    if len(days := _days(other)) == len(other) and len(_days(main)):
        lateness = (days - _days(main).min()).dt.days + 1
    else:
        lateness = other["round"].rank(method="dense") + len(players_in(main)) - len(players_in(other))
    pair = [by_pair(other)[column] for column in PAIR]
    return SideEvent(
        host, "later stages", rounds=(last_round(main) + lateness.groupby(pair).transform("min")).to_dict()
    )


def _still_playing(knockout: pd.DataFrame) -> set[str]:
    """Those who have lost no match; and the last four, who may play for third place."""
    beaten, last_round_of = set[str](), seats(knockout, shared=["round"]).groupby("name")["round"].max()
    for _, match in by_pair(knockout[knockout["black"] != ""]).groupby(PAIR):
        totals = half_points(match)
        beaten |= set(totals.index[totals < totals.max()])
    unbeaten = players_in(knockout) - beaten
    return unbeaten | set(last_round_of.nlargest(4).index) if len(unbeaten) <= 2 else unbeaten


def _clashes(main: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether any of these games gives a player two in one round; in mini-matches, two opponents or a game twice."""

    def doubles(games: pd.DataFrame, slot: list[str]) -> bool:
        sat = seats(games, shared=slot)
        is_theirs = sat["game"].isin(other.index) & (sat["name"] != "")
        return bool((sat.duplicated([*slot, "name"], keep=False) & is_theirs).any())

    both = by_pair(pd.concat([main, other]))
    if not by_pair(main).duplicated(["round", *PAIR]).any():
        return doubles(both, ["round"])
    return doubles(both, ["round", "_part"]) or doubles(both.drop_duplicates(["round", *PAIR]), ["round"])


# Games that fit into the schedule are no play-off, even between the leaders. Any that come after it are found later.
_ROLES: Sequence[Callable[[str, pd.DataFrame, pd.DataFrame], SideEvent | None]] = (
    _armageddons,
    _later_stages,
    _strays,
    _more_of_a_match,
    _play_off,
)
