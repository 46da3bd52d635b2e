from collections import defaultdict
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from making import RESULTS, KnownOdds, all_play_all, event, simulate, within_sampling_error

import halfpoint as hp
from halfpoint.data.rules import Rules
from halfpoint.tournament.ranking.cards import Cards
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.ranking.order import rank


def ranked(games, *tiebreaks, **options):
    return hp.standings(hp.load(games, rules={"tiebreaks": list(tiebreaks)}, **options)).table


def test_the_2022_candidates():
    table = hp.standings("candidates-2022").table
    assert [name.split()[-1] for name in table.index] == [
        *("Nepomniachtchi", "Liren", "Radjabov", "Nakamura", "Caruana", "Firouzja", "Duda", "Rapport")
    ]
    assert table["sonneborn-berger"].tolist() == [62, 52, 52, 50.25, 46.5, 39.5, 38.5, 37.75]
    assert table["split_by"].dropna().tolist() == ["sonneborn-berger"] * 4


def test_the_2013_candidates(shared):
    file = shared / "events/round-robin/candidates-2013.csv"
    then, by_sb = hp.standings(hp.load(file, rules="candidates-2013")).table, ranked(file, "sonneborn-berger")
    assert (then.index[0][:7], then["split_by"].iloc[0], then["wins"].tolist()[:2]) == ("Carlsen", "wins", [5, 4])
    assert (by_sb.index[0][:7], by_sb["sonneborn-berger"].tolist()[:2]) == ("Kramnik", [57.75, 56.25])
    today = hp.standings(hp.load(pd.read_csv(file).drop(columns=["event", "date"]), rules="candidates"))
    assert (today.table["rank"].tolist()[:3], "awaits a play-off" in " ".join(today.notices)) == ([1, 1, 3], True)


def test_fides_worked_example():
    results = "AB1 AC1 AE1 AF= AD0 BC= BD1 BE1 BF1 CD1 CE1 CF1 DE= FD1 EF+"
    games = pd.DataFrame(
        [(a, b, {"+": "+/-"}.get(r, r)) for a, b, r in results.split()], columns=["white", "black", "result"]
    )
    table = ranked(games, "sonneborn-berger", "koya", "wins", "games-won").sort_index()
    assert table["sonneborn-berger"].tolist() == [9.25, 6.25, 6.25, 4.25, 2.25, 3.25]
    assert table["koya"].tolist() == [2, 0.5, 0.5, 1, 0, 0.5]
    assert table.loc["E", ["wins", "games-won"]].tolist() == [1, 0]
    assert ranked(games, "direct-encounter")["rank"].to_dict() == {"A": 1, "B": 2, "C": 2, "E": 4, "F": 5, "D": 6}


def test_repeat_meetings_are_averaged():
    # A, B and C end on 3. Summed, their mini-table is A 2, B 1.5, C 0.5; averaged, B is first.
    games = (
        "1 A C 1-0; 2 C A 0-1; 3 B A 1-0; 4 B C 1/2; 5 A D 1-0; 6 B D 1-0; 7 D B 1/2; 8 C E 1-0; 9 E C 0-1; 10 C F 1/2"
    )
    table = hp.standings(event(games, rules={"tiebreaks": ["direct-encounter"]})).table.head(3)
    assert table["direct-encounter"].to_dict() == {"B": 1.5, "A": 1, "C": 0.5}
    assert table["rank"].tolist() == [1, 2, 3]


def by_the_handbook(group, games):
    """Article 6 as it is written: a list of groups, best first."""
    met = defaultdict(list)
    for white, black, result in games:
        met[white, black].append(Fraction(2 - RESULTS.index(result), 2))
        met[black, white].append(Fraction(RESULTS.index(result), 2))
    score = {a: sum(sum(met[a, b]) / len(met[a, b]) for b in group if met[a, b]) for a in group}
    best = {a: score[a] + sum(not met[a, b] for b in group if b != a) for a in group}
    if best == score:
        parts = [[a for a in group if score[a] == value] for value in sorted(set(score.values()), reverse=True)]
    else:
        parts, rest = [], sorted(group, key=score.get, reverse=True)
        while len(rest) > 1 and all(score[rest[0]] > best[b] for b in rest[1:]):
            parts.append([rest.pop(0)])
        parts.append(rest)
    return parts if len(parts) == 1 else [piece for part in parts for piece in by_the_handbook(part, games)]


def test_direct_encounter_is_the_handbooks_even_with_games_missing():
    """Each of these tournaments is ranked alone, as real standings are; and all at once, as a simulated Swiss's are."""
    white, black = np.array(list(combinations(range(6), 2))).T
    outcomes = np.random.default_rng(0).choice([0, 1, 2, -1], (15, 400), p=[0.35, 0.15, 0.35, 0.15])
    opponent, score = np.full((6, 6, 400), -1, np.int32), np.zeros((6, 6, 400), np.int16)
    for own, other, points in ((white, black, 2 - outcomes), (black, white, outcomes)):
        opponent[own, other], score[own, other] = np.where(outcomes < 0, -1, other[:, None]), points * (outcomes >= 0)
    played = opponent >= 0
    cards, field = Cards(opponent, score, played, played, played), Field(Rules(tiebreaks=("direct-encounter",)))
    together, _ = rank(cards, field, None)
    for lane, points in enumerate(cards.points.T):
        games = [(a, b, RESULTS[way]) for a, b, way in zip(white, black, outcomes[:, lane], strict=True) if way >= 0]
        expected = {}
        for level in sorted(set(points), reverse=True):
            for part in by_the_handbook(list(np.flatnonzero(points == level)), games):
                expected |= dict.fromkeys(part, len(expected))
        alone, _ = rank(cards.only(np.array([lane])), field, None)
        assert dict(enumerate(alone[:, 0])) == dict(enumerate(together[:, lane])) == expected


def test_simulated_tournaments_rank_as_their_real_standings_would():
    games, odds = all_play_all("ABCD", ["1-0", "1/2", "0-1"]), KnownOdds.random("ABCD", draws=1)
    events = [
        hp.load(games, rules=rules, format="round-robin")
        for rules in (
            {"tiebreaks": ["direct-encounter", "wins", "sonneborn-berger"]},
            {"tiebreaks": ["koya", "black-wins", "black-games"], "scoring": {"win": 3, "draw": 1}},
        )
    ]
    exact, chances = np.zeros((len(events), 4)), odds.chances(games[3:])[..., 0]
    for outcomes in product(range(3), repeat=3):
        finished = hp.load(games.assign(result=[*games["result"][:3], *(RESULTS[outcome] for outcome in outcomes)]))
        for titles, each in zip(exact, events, strict=True):
            first = hp.standings(finished.under(each.rules)).table["rank"].sort_index().to_numpy() == 1
            titles += chances[range(3), outcomes].prod() * first / first.sum()
    for titles, each in zip(exact, events, strict=True):
        assert within_sampling_error(simulate(each, odds).table["p_win"].sort_index(), titles, 100_000)


def test_norway_chess_scoring(shared):
    read = hp.load(shared / "wild/lichess_norway_2023_armageddon.pgn", rules="norway-chess")
    assert hp.standings(read).table["points"].head(3).to_dict() == {
        "Nakamura, Hikaru": 16.5,
        "Caruana, Fabiano": 16,
        "Gukesh D": 14.5,
    }
    forecast = simulate(read.after_round(8), KnownOdds.constant(read.players, [0, 1, 0])).table
    gained = forecast["expected_points"] - forecast["points"]
    assert gained[["Nakamura, Hikaru", "Caruana, Fabiano"]].tolist() == pytest.approx([1.233, 1.267], abs=0.004)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('tiebreaks = ["sonneborn"]', "Did you mean 'sonneborn-berger'"),
        ("[scoring]\ndraw = 2", "must rise"),
        ('[[playoff]]\nspeed = "bullet"', "Unknown speed"),
        ("version = 2", "Upgrade"),
        ('version = "one"', "whole number"),
    ],
)
def test_a_faulty_rules_file_is_explained(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(hp.InputError, match=f"mine.toml.*{cause}"):
        hp.load("candidates-2022", rules=tmp_path / "mine.toml")
