"""How many real pairings of a team Swiss the simulator's Olympiad rules reproduce.

    python benchmarks/team_pairing.py FILE...

Each round is paired from the real results before it, among the teams that really played in it. Seeds are taken from
the file's ratings, as a forecast takes them; and again from the first round, if the file lists it by table.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import halfpoint as hp
from halfpoint.data.games import pairings
from halfpoint.data.ledger import ledger, numbered
from halfpoint.data.reading.paths import read_path
from halfpoint.tournament.formats.swiss.format import starting_list
from halfpoint.tournament.formats.swiss.history import history_before
from halfpoint.tournament.formats.teams.pairing import pair_teams
from halfpoint.tournament.ranking.cards import deal

TOP_MATCHES = 10


def compared(as_ranked: hp.Event, seeds: np.ndarray) -> pd.DataFrame:
    """A row for each real match after the first round."""
    matches, rows = ledger(as_ranked), []
    cards, _ = deal(matches, as_ranked.players, rounds=as_ranked.rounds)
    cards = replace(cards, counted=np.ones_like(cards.counted))
    for number, real in pairings(matches[matches["round"] > 1]).groupby("round"):
        white, black = numbered(real, as_ranked.players).T
        playing = seeds[np.isin(seeds, [white, black])]
        pairs = pair_teams(history_before(number - 1, cards, seeds), playing, np.ones(1, bool))[..., 0]
        opponent = np.full(len(seeds), -1)
        opponent[pairs] = pairs[::-1]
        points = cards.score[:, : number - 1, 0].sum(axis=1)
        is_same = opponent[white] == black
        table = {
            "same pairing": is_same,
            "same colours, of those": np.where(is_same, np.isin(white, pairs[0]), np.nan),
            "an opponent on the same score": (points[opponent[white]] == points[black]) / 2
            + (points[opponent[black]] == points[white]) / 2,
            "top": pd.Series(points[white] + points[black]).rank(ascending=False, method="first") <= TOP_MATCHES,
        }
        rows.append(pd.DataFrame(table))
    return pd.concat(rows)


def seeds_by_first_round(path: str, as_ranked: hp.Event) -> np.ndarray | None:
    """At table k, seed k meets a team of the lower half, and nearly always wins."""
    rows = read_path(Path(path), path)[0]
    rows = rows[rows["round"].str.startswith("1.")]
    tables = rows["round"].str[2:].astype(int).groupby(rows["white_team"]).first()
    if tables.max() < len(as_ranked.players) / 3:  # these numbers are boards
        return None
    first = pairings(as_ranked.games.query("round == 1"))
    first = first.assign(table=first["white"].map(tables)).sort_values("table")
    upset = first["result"] == "0-1"
    order = [*first["white"].mask(upset, first["black"]), *first["black"].mask(upset, first["white"])]
    return pd.Index(as_ranked.players).get_indexer([*order, *sorted(set(as_ranked.players) - set(order))])


if __name__ == "__main__":
    for file in sys.argv[1:]:
        event = hp.load(file, rules="olympiad").as_ranked
        by_tables = seeds_by_first_round(file, event) if file.endswith(".pgn") else None
        for source, order in (("ratings", starting_list(event)), ("the first round", by_tables)):
            if order is not None:
                found = compared(event, order)
                shares = found.drop(columns="top").mean().map("{:.0%}".format).to_dict()
                top = found["same pairing"][found["top"]].mean()
                print(f"{event.name}, seeds by {source}: {len(found)} matches, {shares}; top {TOP_MATCHES}: {top:.0%}")
