"""Set apart armageddon and play-off games, which decide ties but are not classical chess."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from halfpoint.data.cleaning.repeats import several_games_a_round
from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.games import SCORING, players_in, playing_order, seats, text_in, with_half_points
from halfpoint.data.reading.columns import ISO_DATE
from halfpoint.data.reading.headers import EXTRA_GAMES, THIRD_PLACE
from halfpoint.data.results import DRAW, PENDING, WHITE
from halfpoint.data.rules import Scoring, cycle_length
from halfpoint.data.speeds import SPEEDS, speeds_of
from halfpoint.system.errors import InputError
from halfpoint.system.notices import notify, remark

MOST_PLAYOFF_DAYS = 2


def mark_labelled_games(games: pd.DataFrame) -> pd.DataFrame:
    """Mark the games that are called a play-off or an armageddon. A file of nothing else is an event of its own."""
    labels = games["_label"].str.replace(THIRD_PLACE, "", case=False, regex=True)  # that play-off is a match
    labelled = labels.str.contains(EXTRA_GAMES, case=False)
    if labelled.all() or not labelled.any():
        return games
    return games.assign(status=games["status"].mask(labelled, "playoff"))


def are_only_armageddons(games: pd.DataFrame) -> bool:
    """Say whether every game is an armageddon.

    Then only the drawn games of some other file have one, so no game is missing and nobody has left.
    """
    if len(players_in(games)) <= 2 or not games["_label"].str.contains("armageddon", case=False).all():
        return False
    notify("games", "These are all armageddon games. To score their event, give its classical games with them.")
    return True


def mark_armageddons(games: pd.DataFrame, armageddons: bool) -> pd.DataFrame:
    """Mark the games that repeat a drawn one, with its colours. `armageddons` is whether the rules have them."""
    if (len(players_in(games)) <= 2 and not armageddons) or not games.duplicated(["white", "black"]).any():
        return games
    labels, labelled = games["_label"].str.lower(), games["status"] == "playoff"
    if labels.str.contains(EXTRA_GAMES).all():
        return games

    key = ["round", "white", "black"]
    drawn = games[~labelled & games["result"].isin((DRAW, PENDING))]
    after_draw = _among(games, drawn, key)
    armageddon = labels.str.contains("armageddon") & after_draw
    if games["round"].isna().all():
        return games.assign(status=games["status"].mask(armageddon, "armageddon"))
    armageddon |= _unlabelled_armageddons(games[~labelled], armageddons).reindex(games.index, fill_value=False)
    games = games.assign(status=games["status"].mask(armageddon, "armageddon"))

    return _with_draws_matched(_with_armageddon_rounds_folded(games, drawn))


def _with_armageddon_rounds_folded(games: pd.DataFrame, drawn: pd.DataFrame) -> pd.DataFrame:
    """Lichess gives the armageddons a round of their own: the drawn games again, with the same colours."""
    as_if_earlier = games.assign(round=games["round"] - 1)
    again = _among(as_if_earlier, drawn, ["round", "white", "black"]).groupby(games["round"]).all()
    if not (own_rounds := [number for number in again.index[again] if not again.get(number - 1, False)]):
        return games
    alternate = all((number % 2 == 0) == (number in own_rounds) for number in again.index)
    shift = {n: n // 2 if alternate else sum(own <= n for own in own_rounds) for n in again.index}
    remark(
        "rounds", "Rounds that hold only armageddon games were folded into the round before, and the rest renumbered."
    )
    return games.assign(
        status=games["status"].mask(games["round"].isin(own_rounds), "armageddon"),
        round=games["round"] - games["round"].map(shift).astype("Int64"),
    )


def _unlabelled_armageddons(games: pd.DataFrame, in_the_rules: bool) -> pd.Series:
    """Second games after a draw, where the rules have them, or their moves show them and nothing else is repeated."""
    key, is_drawn = ["round", "white", "black"], games["result"].isin((DRAW, PENDING))
    file_size = games.groupby("_file")["_file"].transform("size")
    classical_first = games.loc[(-file_size).sort_values(kind="stable").index]
    repeated = classical_first.duplicated(key)
    after_draw = repeated & is_drawn[classical_first.index].groupby([games[name] for name in key]).transform("first")
    other_moves = repeated & ~classical_first.duplicated([*key, "_game"])
    if in_the_rules:
        return after_draw & (other_moves | classical_first.duplicated([*key, "_file"]))
    is_a_match = _among(games.rename(columns={"white": "black", "black": "white"}), games, key).any()  # both colours
    return other_moves & (other_moves.sum() > 2 and not is_a_match) & (after_draw & other_moves).equals(repeated)


def _with_draws_matched(games: pd.DataFrame) -> pd.DataFrame:
    """An armageddon that is numbered in its own way takes the round of the one draw that it can follow."""
    key, sides = ["round", "white", "black"], ["white", "black"]
    loose = games[(games["status"] == "playoff") & games["_label"].str.contains("armageddon", case=False)]
    if loose.empty:
        return games
    draws = games[games["status"].isin(SCORING) & games["result"].isin((DRAW, PENDING))]
    waiting = draws[~_among(draws, games[games["status"] == "armageddon"], key)].drop_duplicates(sides, keep=False)
    matched = loose.drop_duplicates(sides)[sides].reset_index(names="row").merge(waiting[key]).set_index("row")
    games = games.copy()
    games.loc[matched.index, "round"], games.loc[matched.index, "status"] = matched["round"], "armageddon"
    return games


def mark_renumbered_playoff(games: pd.DataFrame) -> pd.DataFrame:
    """Mark games between the joint leaders that come last, but are numbered as rounds that they have already played."""
    main = games[games["status"].isin(SCORING) & games["round"].notna() & (games["black"] != "")]
    main = main.drop_duplicates(
        ["round", "_part", "white", "black", "result", "_game", *main.columns.intersection(["date"])]
    )
    main = main[~(main.duplicated(["round", "white", "black", "_game"]) & main["_moves"].fillna(False))]
    if not seats(main, shared=["round"]).duplicated(["round", "name"]).any():
        return games
    for suspects in _late_and_doubled(main):
        marked = _as_playoff(games, pd.Series(games.index.isin(suspects), games.index))
        if marked is not games and not several_games_a_round(main.drop(suspects)):
            return marked
    return games


def mark_surplus_games(
    games: pd.DataFrame, stated_rounds: int | None, cycles: int | None, scoring: Scoring
) -> pd.DataFrame:
    """Mark games between level players after the schedule has run out. All play all `cycles` times, if stated."""
    main, players = games["status"].isin(SCORING), len(players_in(games))
    rounds = games["round"].fillna(0).astype(int)
    if (marked := _as_playoff(games, _faster_at_the_end(games, main), scoring, is_sure=True)) is not games:
        return marked
    if players == 2 and stated_rounds:
        surplus = main & (rounds.where(rounds > 0, main.cumsum()) > stated_rounds)
    elif players == 2:
        surplus = _crowded_last_days(games[main]).reindex(games.index, fill_value=False)
    elif end := stated_rounds or cycle_length(players) * (cycles or 0):
        surplus = main & ((rounds > end) | ((rounds == 0) & (rounds.max() >= end)))
    else:
        surplus = _after_whole_cycles(main, rounds, players)
        _refuse_if_second_cycle(games, surplus, cycle_length(players), scoring)
    return _as_playoff(games, surplus, scoring, is_sure=bool(stated_rounds or cycles))


def speeds_in(games: pd.DataFrame) -> pd.Series:
    """By the surest column that tells them: 0 for classical, 1 for rapid and 2 for blitz, or NaN."""
    speeds = next((own for _, own in speeds_of(games)), pd.Series("", games.index))
    return speeds.map({speed: at for at, speed in enumerate(SPEEDS)}).astype(float)


def _faster_at_the_end(games: pd.DataFrame, main: pd.Series) -> pd.Series:
    """Those that are faster than the first, if they all come after the others: by round, or else in the file."""
    speeds = speeds_in(games)[main]
    when = games["round"][main] if games["round"][main].notna().all() else pd.Series(range(len(speeds)), speeds.index)
    is_faster = speeds > speeds.min()
    is_at_the_end = is_faster.any() and when[is_faster].min() > when[~is_faster].max()
    return is_faster.reindex(games.index, fill_value=False) & bool(is_at_the_end)


def _after_whole_cycles(main: pd.Series, rounds: pd.Series, players: int) -> pd.Series:
    """Which of the `main` games follow the last cycle in which all have played all."""
    pairs = players * (players - 1) // 2
    cycles = main.sum() // max(pairs, 1)
    end = cycles * cycle_length(players)
    later = main & ((rounds > end) | (rounds == 0))
    return later & bool(0 < end <= rounds.max() and (main & ~later).sum() >= cycles * pairs)


def _crowded_last_days(match: pd.DataFrame) -> pd.Series:
    """A match's games from the first round or day that has several, if an even number came before, one at a time."""
    dates = text_in(match, "date")
    for when in (match["round"], dates.where(dates.str.fullmatch(ISO_DATE))):
        distinct = when[~match.duplicated(["round", "_part", "white", "_game"]) | match["round"].isna()]
        if when.hasnans or distinct.is_unique:
            continue
        is_late = distinct >= (first := distinct[distinct.duplicated()].min())
        if (before := (~is_late).sum()) > 1 and before % 2 == 0 and distinct[is_late].nunique() <= MOST_PLAYOFF_DAYS:
            return (when >= first).astype(bool)
    return pd.Series(False, match.index)


def with_playoff_in_order(games: pd.DataFrame) -> pd.DataFrame:
    """Sort the play-off games, if they all have a number such as 15.2."""
    rows = np.flatnonzero(games["status"] == "playoff")
    if not len(rows) or (playoff := games.iloc[rows])["round"].hasnans:
        return games
    order = np.arange(len(games))
    order[rows] = rows[playing_order(playoff)]
    return games.iloc[order]


def _refuse_if_second_cycle(games: pd.DataFrame, surplus: pd.Series, length: int, scoring: Scoring) -> None:
    """One return game between the joint leaders is as likely the first of a new cycle as a play-off."""
    if surplus.sum() != 1 or (game := games[surplus].iloc[0])["round"] is pd.NA or game["round"] != length + 1:
        return
    first_time = not ((games["white"] == game["white"]) & (games["black"] == game["black"]) & ~surplus).any()
    if first_time and (_as_playoff(games, surplus, scoring)["status"][surplus] == "playoff").all():
        raise InputError(
            f"{describe(game)} may be a play-off or the start of a second cycle. "
            "Say which with --format round-robin or --format double-round-robin."
        )


def _among(games: pd.DataFrame, others: pd.DataFrame, key: list[str]) -> pd.Series:
    is_among = games[key].merge(others[key].drop_duplicates(), how="left", indicator=True)["_merge"] == "both"
    return is_among.set_axis(games.index)


def _late_and_doubled(games: pd.DataFrame) -> Iterator[pd.Index]:
    """Ways to tell what comes last: by date, by having no board's number where the rest have, or by the file."""
    dates, last = text_in(games, "date"), games["round"] == games["round"].max()
    tails = []
    if dates.str.fullmatch(ISO_DATE).all():
        tails.append((dates > dates[last].min(), 1))
        tails.append(((dates >= dates[last].min()) & (dates > dates.min()) & (~last | _are_second(games)), 1))
    if (games["_part"] != "").mean() > 0.5:
        tails.append((games["_part"] == "", 1))
    restarted = (games["round"].diff() < 0).fillna(False).astype(bool) & last.cummax().astype(bool)
    tails.append((restarted.cummax(), 2))

    for is_late, least in tails:
        late, early = seats(games[is_late], shared=["round"]), seats(games[~is_late], shared=["round"])
        if least <= is_late.sum() <= (~is_late).sum():
            taken = _among(late, early, ["round", "name"]).groupby(late["game"])
            if taken.any().all() or (taken.all().any() and len(players_in(games)) > 2):
                yield games.index[is_late]
            yield taken.all().loc[lambda both: both].index if least == 1 else games.index[:0]


def _are_second(games: pd.DataFrame) -> pd.Series:
    """Whether both players have a game of the same round earlier in the file."""
    sat = seats(games, shared=["round"]).sort_values("game", kind="stable")
    return sat.duplicated(["round", "name"]).groupby(sat["game"]).all()


def points_in_units(games: pd.DataFrame, armageddons: pd.DataFrame, scoring: Scoring) -> pd.Series:
    """Total each player's points, in the scoring's whole units.

    Whoever prevails in an armageddon gets its extra points.
    """
    draw = scoring.armageddon_loss if scoring.armageddon else scoring.draw
    worth = dict(enumerate(scoring.units(scoring.loss, draw, scoring.win)))
    sat = seats(with_half_points(games[games["result"] != PENDING]), own=["half_points"])
    totals = sat["half_points"].map(worth).groupby(sat["name"]).sum()
    over = armageddons[armageddons["result"] != PENDING]
    prevailed = over["white"].where(over["result"] == WHITE, over["black"]).value_counts()
    extra = scoring.units(scoring.armageddon_win)[0] - scoring.units(scoring.armageddon_loss)[0]
    return totals + extra * prevailed.reindex(totals.index, fill_value=0)


def _as_playoff(
    games: pd.DataFrame, suspects: pd.Series, scoring: Scoring | None = None, is_sure: bool = False
) -> pd.DataFrame:
    """The suspects are a play-off if the rest is over, and leaves the two players of each level on points.

    Below first place that may be chance, so they must be `is_sure` to be no part of the schedule, or of several rounds.
    """
    if not suspects.any():
        return games
    rest = games[games["status"].isin(SCORING) & ~suspects].drop_duplicates(
        ["round", "_part", "white", "black", "_game"]
        if games["round"].notna().any()
        else ["_file", "_line", "white", "black", "_game"]
    )
    if rest.empty or (rest["result"] == PENDING).any():
        return games
    totals = points_in_units(rest, games[games["status"] == "armageddon"], scoring or Scoring())
    theirs = games[suspects]
    white, black = theirs["white"].map(totals), theirs["black"].map(totals)
    is_of_some = len(players_in(theirs)) < len(totals) or len(totals) == 2
    is_likely = (white == totals.max()).all() or is_sure or not seats(theirs)["name"].is_unique
    if not ((white == black).all() and is_of_some and is_likely) or (len(totals) > 2 and totals.nunique() == 1):
        return games
    return games.assign(status=games["status"].mask(suspects, "playoff"))
