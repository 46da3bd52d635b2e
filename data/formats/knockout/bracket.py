"""A knockout's bracket: its players from top to bottom, with "" for a bye, so that neighbours meet."""

import json
from collections.abc import Iterator, Sequence
from itertools import batched, count

import pandas as pd

from halfpoint.data.as_read import Seeding, median_ratings
from halfpoint.data.cleaning.spelling import find_player, words
from halfpoint.data.formats.format import Reading
from halfpoint.data.formats.knockout.mini_matches import MiniMatch, mini_matches
from halfpoint.data.formats.playoff import Verdict, how_decided, total_notice
from halfpoint.data.games import with_pending
from halfpoint.data.rules import Rules, Shape
from halfpoint.system.errors import InputError, listing
from halfpoint.system.notices import Weight, notify, remark

type Bracket = tuple[str, ...]

_ASK = (
    'Give it in an event file: `bracket = ["A", "B", ...]` names the players from top to bottom, or just one of '
    "each match so far; or `players` lists them all in the order of seeding."
)


def seeding_of(games: pd.DataFrame, players: Sequence[str], shape: Shape, reading: Reading) -> Seeding:
    """Find the bracket. A bracket that can't be found stops a forecast, but not the standings."""
    rules, described = reading.rules, reading.described
    if rules.scoring.armageddon:
        raise InputError("In a knockout an armageddon is a stage of the play-off, and scores no points.")
    matches = mini_matches(games, shape, rules)
    by_total: dict[str, list[str]] = {}
    for match in matches:
        if (verdict := match.verdict(rules)).by_total:
            how = how_decided(Verdict((match.winner,)) if match.winner else verdict, match.playoff)
            by_total.setdefault(how, []).append(" - ".join(match.players))
    for how, pairs in by_total.items():
        notify("rules", total_notice(listing(pairs, 3), bool(rules.playoff), how))
    drawn = tuple(text and find_player(text, players) for text in described.bracket)
    if twice := [name for at, name in enumerate(drawn) if name and name in drawn[:at]]:
        raise InputError(f"The bracket names {twice[0]} twice.")
    try:
        seeds = players if len(described.entrants) == len(players) else None
        ratings = described.ratings.dropna().combine_first(median_ratings(games))
        if seeds and not drawn and not described.numbered:
            seeds = _by_rating_if_alphabetical(seeds, ratings, matches)
        bracket = _find(players, matches, drawn, seeds, ratings)
        _check(bracket, matches, bool(drawn))
    except InputError as error:
        if drawn:
            notify("bracket", str(error))
        return Seeding(unsettled=str(error))
    if not drawn and not described.entrants:
        notify(
            "bracket",
            f"The games make a bracket of {len(players):,} players, with its final in round {shape.rounds}. "
            "If players with byes, or earlier rounds, are missing, add them.",
            Weight.REMARK if reading.is_known else Weight.CHECK,
        )
    return Seeding(bracket=bracket)


def _find(
    players: Sequence[str],
    matches: Sequence[MiniMatch],
    drawn: Bracket,
    seeds: Sequence[str] | None,
    ratings: pd.Series,
) -> Bracket:
    """As `drawn` gives it; or else from the games; or else by the order of the `seeds`, or of the ratings."""
    sections = _sections(players, matches, _first_round(matches))
    if drawn and {*drawn} >= {*players} and len(drawn).bit_count() == 1:
        bracket = drawn
    elif drawn:
        bracket = _in_order(sections, drawn)
    elif len(sections) <= 2:
        bracket = sum(sections, ())
    elif seeds:
        bracket = _seeded(seeds)
        how = "in the order of the list of players" if seeds == players else "by rating, as the list is alphabetical"
        notify("bracket", f"The bracket is seeded {how}: the first meets the last. `bracket` can give another.")
    elif bracket := _by_rating(sections, ratings):
        notify(
            "bracket",
            "The games don't settle the bracket. They fit the usual seeding by rating, in which the first meets the "
            "last, so that is assumed. If it is wrong, give the bracket in an event file.",
        )
    else:
        raise InputError(
            f"The games don't settle the bracket: {len(sections):,} parts of it could meet in any order, and they fit "
            f"no seeding by rating. Save this as event.toml, put its lines in order, and give it with the games.\n\n"
            + _to_fill_in(sections, matches)
        )
    return bracket


def _check(bracket: Bracket, matches: Sequence[MiniMatch], is_drawn: bool) -> None:
    """Refuse a bracket that doesn't lead to the matches that were played."""
    if ("", "") in batched(bracket, 2):
        raise InputError("Two byes meet in the bracket. Each needs a player beside it.")
    due = {(number, *sorted(pair)) for number, *pair in meetings(bracket, matches, _first_round(matches))}
    for match in matches:
        if not match.for_third and (match.round, *match.players) not in due:
            raise InputError(
                f"{' and '.join(match.players)} meet in round {match.round}, which the bracket and the earlier "
                f"games don't lead to. Check that no match is missing. {'' if is_drawn else _ASK}".strip()
            )


def _by_rating_if_alphabetical(
    listed: Sequence[str], ratings: pd.Series, matches: Sequence[MiniMatch]
) -> Sequence[str]:
    """A list in the order of the alphabet, by first word or by last, is no seeding, unless the games follow it."""
    orders = ([words(name)[::way] for name in listed] for way in (1, -1))
    if len(listed) < 4 or not any(order == sorted(order) for order in orders):
        return listed
    by_rating = tuple(ratings.reindex(list(listed)).sort_values(ascending=False, kind="stable").index)
    due = {tuple(sorted(pair)) for _, *pair in meetings(_seeded(by_rating), matches, _first_round(matches))}
    return by_rating if all(match.for_third or match.players in due for match in matches) else listed


def _first_round(matches: Sequence[MiniMatch]) -> int:
    return matches[0].round if matches else 1


def _seeded(players: Sequence[str]) -> Bracket:
    seeds = [0]
    while len(seeds) < len(players):
        seeds = [seed for high in seeds for seed in (high, 2 * len(seeds) - 1 - high)]
    return tuple(players[seed] if seed < len(players) else "" for seed in seeds)


def _by_rating(sections: list[Bracket], ratings: pd.Series) -> Bracket:
    """Empty unless each section holds just the ratings that this seeding puts together. Equals may have either seed."""
    players = [name for section in sections for name in section if name]
    if len(sections[0]) == 1 or (ratings := ratings.reindex(players)).hasnans:
        return ()

    def ratings_in(section: Sequence[str]) -> list[float]:
        return sorted(ratings[name] for name in section if name)

    seeded, left, bracket = (
        _seeded(list(ratings.sort_values(ascending=False, kind="stable").index)),
        list(sections),
        list[str](),
    )
    for due in batched(seeded, len(sections[0])):
        if not (fitting := [section for section in left if ratings_in(section) == ratings_in(due)]):
            return ()
        bracket += fitting[0]
        left.remove(fitting[0])
    return tuple(bracket)


def _to_fill_in(sections: list[Bracket], matches: Sequence[MiniMatch]) -> str:
    out = {match.loser for match in matches}
    still_in = ([name for name in section if name and name not in out] or [section[0]] for section in sections)
    lines = [
        f"  {json.dumps(first, ensure_ascii=False)}," + f"  # against {listing(others)}" * bool(others)
        for first, *others in still_in
    ]
    return "\n".join(["bracket = [  # from top to bottom: the winners of neighbouring lines meet", *lines, "]"])


def rounds_of(bracket: Bracket, final: int) -> range:
    """The round of each stage."""
    return range(final + 2 - len(bracket).bit_length(), final + 1)


def meetings(bracket: Bracket, matches: Sequence[MiniMatch], first: int) -> Iterator[tuple[int, str, str]]:
    """Each match on the way to the title whose players are both known, after its round."""
    winners = {frozenset(match.players): match.winner for match in matches}

    def through(upper: str | None, lower: str | None) -> str | None:
        """None stands for a player who is not known yet."""
        if "" in (upper, lower):
            return lower if upper == "" else upper
        return winners.get(frozenset((upper or "", lower or "")))

    alive: list[str | None] = list(bracket)
    for number in range(first, first + len(bracket).bit_length() - 1):
        pairs = list(batched(alive, 2))
        yield from ((number, a, b) for a, b in pairs if a and b)
        alive = [through(*pair) for pair in pairs]


def with_games_due(games: pd.DataFrame, shape: Shape, rules: Rules, bracket: Bracket) -> pd.DataFrame:
    """Add the classical games still to come in every match whose players are known."""
    matches, final = mini_matches(games, shape, rules), shape.rounds or 0
    first = rounds_of(bracket, final).start
    due = [MiniMatch(number, (a, b), shape.games_in(number)) for number, a, b in meetings(bracket, matches, first)]
    beaten = [match.loser for match in matches if match.round == final - 1 and match.loser]
    if rules.third_place and bracket and len(beaten) == 2:
        due.append(MiniMatch(final, (beaten[0], beaten[1]), shape.games_in(final), for_third=True))
    listed = {frozenset(match.players) for match in matches}
    new = [match for match in due if frozenset(match.players) not in listed]
    if new:
        remark(
            "schedule",
            f"The bracket gives {len(new):,} more of the matches. Which player has White first is not known.",
        )
    rows = [
        (*game, match in new and match.for_third)
        for match in (*matches, *new)
        if not match.winner
        for game in _unlisted_games(match)
    ]
    return with_pending(games, rows, "for_third")


def _unlisted_games(match: MiniMatch) -> Iterator[tuple[int, str, str, bool]]:
    """Colours alternate. If no game is listed, only the last of an odd number depends on who has White first."""
    white = match.other(match.classical[-1].white) if match.classical else match.players[0]
    for number in range(len(match.classical) + 1, match.length + 1):
        by_lot = not match.classical and number == match.length and number % 2
        yield match.round, white, match.other(white), not by_lot
        white = match.other(white)


def _sections(players: Sequence[str], matches: Sequence[MiniMatch], first: int) -> list[Bracket]:
    """The largest parts of the bracket that the games fix. They are sorted by name, so that no result shows."""
    sections: list[Bracket] = [(name,) for name in sorted(players)]
    for number in count(first):
        home = {name: section for section in sections for name in section}
        pairs = {
            tuple(sorted(home[name] for name in match.players))
            for match in matches
            if match.round == number and not match.for_third
        }
        rest = sorted({*sections} - {section for pair in pairs for section in pair})
        joined = [a + b for a, b in pairs]
        if number == first:
            joined += [(*section, "") for section in rest]
        elif len(rest) == 2:
            joined.append(rest[0] + rest[1])
        elif rest:
            break
        if not pairs or len(joined).bit_count() != 1 or any(a == b for a, b in pairs):
            break
        sections = sorted(joined)
    return sections


def _in_order(sections: list[Bracket], drawn: Bracket) -> Bracket:
    place = {name: at for at, name in enumerate(drawn) if name}
    if len(sections[0]) == 1 and {*drawn} >= {name for (name,) in sections}:
        raise InputError(
            f'The bracket has {len(drawn):,} places, which must be a power of two. Write "bye" in the gaps.'
        )
    if unnamed := [section[0] for section in sections if not place.keys() & section]:
        raise InputError(f"The bracket has no place for {listing(unnamed, 6)}, nor for anyone whom they have played.")
    bracket = sum(sorted(sections, key=lambda section: min(place.get(name, len(drawn)) for name in section)), ())
    order = {name: at for at, name in enumerate(place)}
    for size in (2**power for power in range(1, len(bracket).bit_length())):
        for part in batched(bracket, size):
            named = sorted((name for name in part if name in order), key=order.__getitem__)
            if named and order[named[-1]] - order[named[0]] >= len(named):
                raise InputError(
                    f"The bracket sets {named[0]} and {named[-1]} apart, but the games bring them together."
                )
    return bracket
