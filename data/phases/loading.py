"""Read each phase as an event of its own, and check that one leads on to the next."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import pandas as pd

from halfpoint.data.assembling import Draft, assembled, draft_of
from halfpoint.data.basis import CATALOGUE, FACTS, GIVEN
from halfpoint.data.catalogue import editions
from halfpoint.data.catalogue.facts import Options
from halfpoint.data.cleaning.extra_games import points_in_units
from halfpoint.data.cleaning.spelling import find_player, same_people
from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.event import Event
from halfpoint.data.games import SCORING, SIDES, last_round, players_in, text_in
from halfpoint.data.phases.event import Phase, PhasedEvent, composed
from halfpoint.data.phases.groups import OWN_TAG, in_groups
from halfpoint.data.phases.seats import checked_seats, going_on, seats_for, seats_like
from halfpoint.data.phases.splitting import split_by_phase, stated
from halfpoint.data.reading.dates import first_day_as_written
from halfpoint.data.reading.description import Entrant, PhaseDescription
from halfpoint.data.reading.headers import EXTRA_GAMES
from halfpoint.data.rules import Rules, cycle_length
from halfpoint.data.sources.event_file import phases_described
from halfpoint.data.sources.gather import Gathered, gather
from halfpoint.data.speeds import SPEEDS
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import Notice, collecting, notify, pass_on, remark

_FOR_EVERY_PHASE = ("withdrawal", "absence", "careers")
_FOR_ONE_PHASE = ("format", "rounds", "speed", "group", "keep", "match_games")


def as_known_event(
    edition: editions.Edition, gathered: Gathered, given: Options, aliases: Mapping[str, str]
) -> PhasedEvent | None:
    """None if the games contradict it."""
    try:
        with collecting() as notices:
            event = load_phases(gathered, {**given, "rules": edition.rules}, aliases)
    except InputError as error:
        why = str(error).partition("\n")[0]
        notify("event", f"This is named like {edition.title}, but is not read as that event, since: {why}")
        return None
    if not edition.has_the_field_of(event):
        return None
    pass_on(notices)
    background = replace(event.as_read.background, kind=edition.kind)
    return replace(
        event, as_read=replace(event.as_read, sources=dict.fromkeys(FACTS, CATALOGUE), background=background)
    )


def load_phases(gathered: Gathered, given: Options, aliases: Mapping[str, str]) -> PhasedEvent:
    if misplaced := [f"--{key.replace('_', '-')}" for key in _FOR_ONE_PHASE if given.get(key)]:
        raise InputError(f"{listing(misplaced)} can't hold for every phase. Put it under a [[phase]] of an event file.")
    whole, rows = gathered.described, _of_the_event(gathered.rows, given.get("event"))
    began = first_day_as_written(rows, whole.began, whole.name or whole.title or gathered.label)
    rules = editions.as_in_its_year(given["rules"], began) if "rules" in given else Rules()
    wanted = whole.phases or phases_described(rules.phases, rules.file or Path())
    _check_rules(rules, wanted)

    shared = replace(whole, phases=(), games=(), options={}, aliases={**whole.aliases, **aliases})
    shared = replace(shared, began=str(began[0].year)) if began and rows.empty and not whole.began else shared
    phases, files = list[Phase](), list[Path]()
    for phase, own in zip(
        wanted, _gathered_for(wanted, replace(gathered, rows=rows, described=shared), given), strict=True
    ):
        phases.append(_phase(phase, own, given, phases))
        files += own.files
    event = composed(
        whole.name or _name_of(rows, wanted) or whole.title or gathered.label,
        phases,
        rules,
        dict.fromkeys(FACTS, GIVEN),
    )
    for text in given["withdrawn"]:
        find_player(text, event.players)
    return replace(event, files=tuple(files))


def _check_rules(rules: Rules, phases: Sequence[PhaseDescription]) -> None:
    if len(phases) < 2:
        raise InputError("An event of phases needs two or more. For one, put its keys at the top of the file.")
    if phases[-1].qualify or phases[-1].groups:
        raise InputError(f"{phases[-1].described.name} is the last phase, so it can have neither qualify nor groups.")
    if rules.tiebreaks or rules.shape.format or rules.teams or rules.scoring != Rules().scoring:
        raise InputError(
            f"The {rules.name} rules are for one table. Put them under a [[phase]]. The whole event's rules can have "
            "a play-off for a tie on the total, top, prizes and ineligible."
        )


def _of_the_event(rows: pd.DataFrame, wanted: str | None) -> pd.DataFrame:
    """Those whose tag has these words in it, which may be several phases' or groups'."""
    if wanted is None or rows.empty:
        return rows
    tags = text_in(rows, "event")
    if not (fits := tags.str.casefold().str.contains(wanted.casefold(), regex=False)).any():
        raise InputError(f"No Event tag here has '{wanted}' in it. They are: {listing(tags.unique())}.")
    return rows[fits].reset_index(drop=True)


def _name_of(rows: pd.DataFrame, phases: Sequence[PhaseDescription]) -> str:
    """The first tag, without what names its phase."""
    words = "|".join(
        map(re.escape, [*SPEEDS, *(word for phase in phases for word in (phase.described.name, *phase.tags))])
    )
    tag = next(iter(text_in(rows, "event")), "")
    is_of_one_speed = len({stated(phase, "speed") for phase in phases}) == 1
    return (
        tag
        if is_of_one_speed and not phases[0].groups
        else " ".join(re.sub(rf"(?i)\b({words})s?\b( [A-Z]$)?|[&|]", "", tag).split())
    )


def _gathered_for(phases: Sequence[PhaseDescription], shared: Gathered, given: Options) -> list[Gathered]:
    """A phase has the games that it names; or else its share of those of the whole event."""
    sharing = [phase for phase in phases if not phase.described.games]
    if len(shared.rows) and not sharing:
        raise InputError("Every phase names its own games, so it is not clear whose the others are.")
    of_row = split_by_phase(shared.rows, sharing) if len(shared.rows) else pd.Series(dtype=int)
    gathered = []
    for at, phase in enumerate(phases):
        own, whole = phase.described, shared.described
        described = replace(own, aliases={**whole.aliases, **own.aliases}, began=own.began or whole.began)
        if at == 0 and not own.entrants:
            described = replace(
                described, entrants=whole.entrants, numbered=whole.numbered, white_first=whole.white_first
            )
        each = gather([*shared.fetched, described], own.options.get("columns") or given.get("columns"))
        rows = each.rows if own.games else shared.rows[of_row == sharing.index(phase)]
        gathered.append(replace(each, rows=_under_one_tag(_of_the_event(rows, own.options.get("event")))))
    return gathered


def _under_one_tag(rows: pd.DataFrame) -> pd.DataFrame:
    """Groups have tags of their own. A word such as "play-off" marks one only if some tags lack it."""
    if rows.empty or "event" not in rows:
        return rows.reset_index(drop=True)
    tags = text_in(rows, "event")
    marks = {tag: set(re.findall(EXTRA_GAMES, tag.lower())) for tag in tags.unique()}
    in_all, usual = set.intersection(*marks.values()), re.sub(EXTRA_GAMES, "", tags.mode()[0], flags=re.IGNORECASE)
    named = {tag: " ".join([usual.strip(), *sorted(own - in_all)]) for tag, own in marks.items()}
    return rows.assign(event=tags.map(named), **{OWN_TAG: tags}).reset_index(drop=True)


def _phase(wanted: PhaseDescription, gathered: Gathered, given: Options, earlier: Sequence[Phase]) -> Phase:
    name, before = wanted.described.name, earlier[-1] if earlier else None
    options = {key: given[key] for key in _FOR_EVERY_PHASE if key in given} | dict(wanted.described.options)
    options = {key: value for key, value in options.items() if key != "event"} | {
        "withdrawn": options.get("withdrawn", ())
    }
    has_players = bool(len(gathered.rows) or gathered.described.entrants or gathered.described.bracket) or isinstance(
        wanted.groups, tuple
    )
    if not before and not has_players:
        raise InputError(f"{name} is the first phase, and has neither games nor players.")
    if before and not before.groups and has_players:
        raise InputError(f"{name} has players, but {before.name}, which comes before it, has none.")
    if before and not before.qualify and (wanted.groups or len(before.events) > 1):
        raise InputError(f"Points can't add up over groups, so {before.name} needs qualify.")

    seats = seats_for(wanted, options, before) if before and (before.qualify or before.seats) else ()
    if before and not has_players and (before.qualify or not before.groups):
        return Phase(name, (), wanted.weight, wanted.qualify, checked_seats(name, seats))
    with collecting() as notices:
        drafts = in_groups(_draft(wanted, gathered, options, earlier), wanted)
    adds_to = list(takewhile(lambda phase: not phase.qualify, reversed(earlier)))
    drafts = [_with_surplus_labelled(each, wanted) for each in drafts] if adds_to else drafts
    groups = tuple(_event(each, given, notices) for each in drafts)
    phase = Phase(name, groups, wanted.weight, wanted.qualify, seats or seats_like(groups, wanted, options, before))
    _check_follows(phase, before)
    if adds_to:
        _check_playoff(phase, adds_to)
    return phase


def _draft(wanted: PhaseDescription, gathered: Gathered, options: Options, earlier: Sequence[Phase]) -> Draft:
    """Under the earlier phases' spellings, with its rounds counted from 1, and with whoever must be in it."""
    described, first = gathered.described, earlier[0].groups[0] if earlier else None
    if first and not described.began and first.background.began and gathered.rows.empty:
        described = replace(described, began=first.background.began.isoformat())
    if isinstance(wanted.groups, tuple) and gathered.rows.empty and not described.entrants:
        described = replace(described, entrants=tuple(Entrant(name) for group in wanted.groups for name in group))
    if earlier and not earlier[-1].qualify and gathered.rows.empty and not described.entrants:
        described = replace(described, entrants=_entrants_of(earlier[-1].groups[0]))
    draft = draft_of(replace(gathered, described=described), options, {})
    if not earlier:
        return draft

    games, before, known = draft.event.games, earlier[-1], earlier[-1].players
    spellings = {own: usual for own, usual in same_people(sorted(players_in(games)), known).items() if own != usual}
    if spellings:
        remark(
            "names", f"Matched by their spelling: {listing(f'{own} = {usual}' for own, usual in spellings.items())}."
        )
    offset = sum(phase.rounds for phase in earlier)
    is_later = games["round"].gt(offset).fillna(False)
    is_counted_on = is_later & bool(is_later[~games["_label"].str.contains(EXTRA_GAMES, case=False)].all())
    games = games.assign(
        round=games["round"].mask(is_counted_on, games["round"] - offset),
        **{side: games[side].replace(spellings) for side in SIDES},
    )
    described = draft.event.described
    if not before.qualify and not described.entrants and last_round(games) <= 1 and players_in(games) <= set(known):
        described = replace(described, entrants=tuple(map(Entrant, known)))  # the first round may be listed in part
    return replace(draft, event=replace(draft.event, games=games, described=described))


def _with_surplus_labelled(draft: Draft, wanted: PhaseDescription) -> Draft:
    """Games after the stated end are a play-off on the total, which the phase's own points can't show."""
    games = draft.event.games
    cycles = {"round-robin": 1, "double-round-robin": 2}.get(str(stated(wanted, "format")), 0)
    players = {*players_in(games), *(one.name for one in draft.event.described.entrants)}
    if not isinstance(end := stated(wanted, "rounds") or cycles * cycle_length(len(players)) or None, int):
        return draft
    is_late = games["round"].gt(end).fillna(False).astype(bool)
    if players_in(games[is_late]) == players and len(players) > 2:  # a further round, or cycle
        return draft
    games = games.assign(_label=games["_label"].mask(is_late, games["_label"] + " play-off"))
    return replace(draft, event=replace(draft.event, games=games))


def _check_playoff(phase: Phase, adds_to: Sequence[Phase]) -> None:
    """Its players must be level: on the total, or else in this phase, whose own tie then counts for nothing."""

    def points_in(each: Phase) -> pd.Series:
        games, scoring = each.groups[0].games, each.groups[0].rules.scoring
        main, armageddons = games[games["status"].isin(SCORING)], games[games["status"] == "armageddon"]
        return points_in_units(main, armageddons, scoring) * each.weight / scoring.per_point

    games = phase.groups[0].games
    if (playoff := games[games["status"] == "playoff"]).empty or phase.groups[0].rules.scoring.armageddon:
        return
    own, total = points_in(phase), pd.concat(map(points_in, [phase, *adds_to])).groupby(level=0).sum().round(6)
    for _, game in playoff.iterrows():
        if all(points.get(game["white"]) != points.get(game["black"]) for points in (own, total)):
            raise InputError(
                f"{describe(game)} comes after the games of {phase.name}, but is no play-off, since they are not "
                "level on the total. Check the results, and each [[phase]]'s weight, format and rounds."
            )


def _entrants_of(event: Event) -> tuple[Entrant, ...]:
    return tuple(Entrant(name, None if pd.isna(rating) else rating) for name, rating in event.ratings.items())


def _event(draft: Draft, given: Options, of_the_phase: Sequence[Notice]) -> Event:
    players = sorted({*players_in(draft.event.games), *(one.name for one in draft.event.described.entrants)})
    gone = [text for text in given["withdrawn"] if _is_among(text, players)]
    with collecting() as notices:
        as_read = assembled(replace(draft, given={**draft.given, "withdrawn": (*draft.given["withdrawn"], *gone)}))
    if as_read.shape.teams:
        raise InputError(f"{draft.name} is between teams, and phases are for events between players.")
    return Event(replace(as_read, notices=(*of_the_phase, *notices)))


def _is_among(text: str, players: Sequence[str]) -> bool:
    try:
        return bool(find_player(text, players))
    except InputError:
        return False


def _check_follows(phase: Phase, before: Phase | None) -> None:
    if phase.qualify and (smallest := min(len(group.players) for group in phase.groups)) <= phase.qualify:
        raise InputError(f"{phase.name} is to send on {phase.qualify}, but a table of it has only {smallest} players.")
    if not before:
        return
    if strangers := [name for name in phase.players if name not in before.players]:
        missing = [name for name in before.players if name not in phase.players and not before.qualify]
        raise InputError(
            f"{listing(strangers, 6)} played in {phase.name} but not in {before.name}. "
            + (f"It lacks {listing(missing, 6)}. " if missing else "")
            + "If that is another spelling, give it with --alias."
        )
    if before.qualify and len(phase.players) != (count := going_on(before)):
        raise InputError(
            f"{before.name} sends on {count} players, but {phase.name} has {len(phase.players)}: "
            f"{listing(phase.players, 8)}. Check qualify, or list all its first pairings, with the result *."
        )
    if not before.qualify and (
        missing := [name for name in before.players if name not in phase.groups[0].as_read.roster]
    ):
        raise InputError(
            f"{listing(missing, 6)} played in {before.name}, but {phase.name} has no game of theirs. If they left, "
            f"list them among its players and under withdrawn. If only the leaders go on, give {before.name} a qualify."
        )
