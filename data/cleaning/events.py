"""Which event each record belongs to, and which one the user wants."""

import re
from collections.abc import Mapping
from itertools import combinations
from pathlib import PurePath

import pandas as pd

from halfpoint.data.basis import SeveralEvents
from halfpoint.data.cleaning.tags import tidy_tag, without_own_rounds
from halfpoint.data.games import OWN_EVENT, OWN_ROUND, players_in, text_in
from halfpoint.data.reading.columns import each_value
from halfpoint.data.reading.dates import last_possible_days
from halfpoint.data.reading.headers import EXTRA_GAMES
from halfpoint.system.errors import InputError, for_the_shell, listing, plural
from halfpoint.system.notices import notify, remark

EVERY_EVENT = "*"
BETWEEN_EDITIONS = pd.Timedelta(days=200)
_OR_PHASES = " If they are phases, give --rules such as gct-rapid-blitz, or an event file with a [[phase]] for each."
_AND = " + "
_MOST_LISTED = 40
_OF_ONE_GAME = re.compile(r"(?i)^(?:round|game)\s*\d+\b|: .+ (?:-|vs\.?) .+")
_SUFFIX = re.compile(rf"(?i)[\s|:,(–-]*(?:\bround\s*\d+|{EXTRA_GAMES})\)?(?=\s*$|\s*[|:,(–-])")


def is_online(games: pd.DataFrame) -> bool:
    """Whether these are games between accounts on a server, and no tournament."""
    if "victory_status" in games or "increment_code" in games:
        return True
    if "white_account" in games and (games["white_account"].astype("str").str.strip() == games["white"]).all():
        return True
    if "site" not in games or "broadcastname" in games or games["round"].notna().any():
        return False
    sites = text_in(games, "site")
    return bool((sites.str.contains(r"(?i)lichess\.org|chess\.com") & ~sites.str.contains("broadcast|study")).all())


def with_extra_games_labelled(games: pd.DataFrame) -> pd.DataFrame:
    """Copy words such as "play-off" to the round's label, from the Event tag or from one of several files' names."""
    marks = each_value(text_in(games, "event"), lambda tag: _extra_words(tidy_tag(tag)))
    if games["_file"].nunique() > 1:
        marks += " " + each_value(games["_file"], lambda file: _extra_words(PurePath(file).name.replace("_", " ")))
    return games.assign(_label=games["_label"] + " " + marks)


def choose_event(games: pd.DataFrame, wanted: str | None, online: bool) -> tuple[pd.DataFrame, str]:
    """Take the wanted event's records, and its name if it has one."""
    tags = each_value(text_in(games, "event"), tidy_tag)
    names = _names(games, without_own_rounds(tags, games["round"]))
    if wanted == EVERY_EVENT or (online and wanted is None):
        return _as_a_collection(games, names, online)
    if wanted is None and (names.nunique() <= 1 or _rounds_of_one_event(games, names)):
        if tags.nunique() > 1:
            remark("event", f"Records with {tags.nunique():,} different Event tags were read as one event.")
        return games, str(names.value_counts(sort=False).idxmax()) if len(names) else ""
    if wanted and names.nunique() == 1 and games["_file"].nunique() > 1:  # so it may name a file or a sheet
        names = names if all(_parts_asked_for(wanted, [names.iloc[0]])) else games["_file"]
    return _one_of_several(games, names, wanted, online)


def _as_a_collection(games: pd.DataFrame, names: pd.Series, online: bool) -> tuple[pd.DataFrame, str]:
    """Keep every record. Rounds mean nothing across events, so they serve only as ids, to show repeats."""
    if (count := names.nunique()) > 1 and not online:
        remark("event", f"The {count:,} events are read as one collection of games, without their rounds.")
        editions = _editions(games, names)
        ids = (editions + " " + games["_label"]).where(games["_label"].str.contains(r"\d"), "")
        own = {OWN_EVENT: editions, OWN_ROUND: games["round"]}
        games = games.assign(id=ids, round=games["round"].where(names.isna()), _part="", **own)
    return games, str(names.dropna().iloc[0]) if count == 1 else ""


def _editions(games: pd.DataFrame, names: pd.Series) -> pd.Series:
    """Tell apart events of one name, such as "Open": by any `event_id`, and by rounds that start again after months."""
    names = (names.fillna("") + " " + text_in(games, "event_id")).str.strip()
    when = pd.DataFrame({"day": last_possible_days(text_in(games, "date")), "round": games["round"].astype(float)})
    since = when.dropna().sort_values(["day", "round"]).groupby(names).diff()
    is_new = (since["day"] > BETWEEN_EDITIONS) & (since["round"] <= 0)
    breaks = is_new.groupby(names).cumsum().reindex(names.index, fill_value=0)
    return names.where(breaks == 0, names + " #" + (breaks + 1).astype("str"))


def _one_of_several(
    games: pd.DataFrame, names: pd.Series, wanted: str | None, online: bool
) -> tuple[pd.DataFrame, str]:
    """Keep the wanted event, with any games under other tags that belong to it."""
    from halfpoint.data.cleaning.side_events import as_part_of, find_side_events

    counts = names.value_counts(sort=False)
    parts = _parts_asked_for(wanted, list(counts.index))
    candidates = [name for part in parts for name in part]
    may_join = not online and 0 < len(candidates) <= _MOST_LISTED
    side_events = find_side_events(games, names, candidates) if may_join else {}
    hosts = {name: each.host for name, each in side_events.items()}
    chosen = list(dict.fromkeys(_the_one(part, hosts, wanted, games, names) for part in parts))

    joining = {name: each for name, each in side_events.items() if each.host in chosen and name not in chosen}
    joining |= {name: as_part_of(chosen[0], games[names == chosen[0]], games[names == name]) for name in chosen[1:]}
    for name, each in joining.items():
        games = each.joined(games, names == name)
        notify("event", f"Read {plural(counts[name], 'game')} of '{name}' as {each.role} of '{each.host}'.")
    is_wanted = names.isin([*chosen, *joining])
    if not is_wanted.all():
        remark("event", f"Left out {plural((~is_wanted).sum(), 'game')} of other events.")
    return games[is_wanted].reset_index(drop=True), chosen[0]


def _parts_asked_for(wanted: str | None, names: list[str]) -> list[list[str]]:
    """The events that fit each part of "A + B"."""

    def fitting(text: str) -> list[str]:
        asked = " ".join(text.casefold().split())
        exact = [name for name in names if (name.casefold() or "?") == asked]
        return exact or [name for name in names if asked in name.casefold()]

    if wanted is None:
        return [names]
    return [fitting(wanted)] if fitting(wanted) else [fitting(part) for part in wanted.split(_AND)]


def _the_one(
    fitting: list[str], hosts: Mapping[str, str], wanted: str | None, games: pd.DataFrame, names: pd.Series
) -> str:
    own = [name for name in fitting if hosts.get(name) not in fitting]
    if len(own) == 1:
        return own[0]
    counts = names.replace(dict(hosts)).value_counts(sort=False)
    menu = listing((f"'{name or '?'}' ({plural(count, 'game')})" for name, count in counts.items()), _MOST_LISTED)
    if wanted is not None:
        raise InputError(f"--event '{wanted}' fits {len(own) or 'none'} of the events here: {menu}.")
    raise SeveralEvents(
        f"There are {len(counts):,} events here: {menu}. Choose one with --event NAME, or all with --event '*'."
        + _how_to_join(games, names, own)
    )


def _how_to_join(games: pd.DataFrame, names: pd.Series, events: list[str]) -> str:
    """Choosing one would be wrong if another is more of the same players' event."""
    fields = {name: players_in(games[names == name]) for name in events[:_MOST_LISTED]}
    larger_first = sorted(fields, key=lambda name: -(names == name).sum())
    for host, other in combinations(larger_first, 2):
        if fields[other] == fields[host] or (fields[other] < fields[host] and len(fields[other]) <= 4):
            both = f"{host or '?'}{_AND}{other or '?'}" if len(fields) == 2 else f"MAIN{_AND}PART"
            return (
                f" If one is part of another, such as its play-off, join them: --event {for_the_shell(both)}."
                + _OR_PHASES
            )
    return ""


def _extra_words(text: str) -> str:
    return " ".join(re.findall(EXTRA_GAMES, text.lower()))


def _names(games: pd.DataFrame, tags: pd.Series) -> pd.Series:
    first_spelling: dict[str, str] = {}

    def event_name(tag: str) -> str:
        name = "" if _OF_ONE_GAME.search(tag) else _SUFFIX.sub("", tag).strip()
        return first_spelling.setdefault(name.casefold(), name)

    names = each_value(tags, event_name)
    if "" not in first_spelling or (len(first_spelling) == 1 and "broadcastname" not in games):
        return names  # all have a name, or there is none to give
    for group in (text_in(games, "broadcastname"), text_in(games, "_file"), pd.Series("", games.index)):
        is_nameless = names == ""  # such a record joins the only named event near it
        if is_nameless.any() and (group.name == "broadcastname" or not is_nameless.all()):
            named = names.mask(names == "").groupby(group)
            names = names.mask((names == "") & (named.transform("nunique") == 1), named.transform("first"))
            if group.name == "broadcastname":
                names = names.mask(names == "", group)
    return names


def _rounds_of_one_event(games: pd.DataFrame, names: pd.Series) -> bool:
    """Whether the names differ only between files that hold different rounds of the same players."""
    if games["round"].isna().any() or any(names.groupby(games[by]).nunique().max() > 1 for by in ("_file", "round")):
        return False
    fields = [set(group["white"]) | set(group["black"]) for _, group in games.groupby(names)]
    return all(field & fields[0] for field in fields)
