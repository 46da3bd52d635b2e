"""What a Swiss's records imply, and what they must not give away."""

import pandas as pd
import pytest
from making import event, table

import halfpoint as hp

FIVE = "1 A C 1-0; 1 D B 0-1; 2 B A 1/2; 2 C E 1-0; 3 A E 1-0; 3 D C 0-1"


def said(event, words):
    return any(words in notice for notice in event.notices)


def test_a_cut_shows_the_next_rounds_pairings_and_no_later_ones():
    whole = event(FIVE + "; 1 E bye 1-0; 2 D bye 1-0; 3 B bye 1-0", format="swiss", rounds=4)
    games = whole.after_round(1).games.query("round > 1")
    assert games[["round", "white", "black", "status"]].values.tolist() == [
        [2, "B", "A", "pending"],
        [2, "C", "E", "pending"],
        [2, "D", "", "due"],
    ]
    assert hp.standings(whole.after_round(1)).table["points"]["D"] == 0


def test_later_rounds_change_nothing_that_an_earlier_forecast_reads(shared):
    games = pd.read_csv(shared / "events/swiss/fide-grand-prix-geneva-2017.csv")
    other = games.copy()
    other.loc[games["round"] > 4, "result"] = "0-1"
    other.loc[games["round"] == 6, "round"], other.loc[games["round"] == 8, "round"] = 8, 6
    first, second = (hp.load(each, format="swiss", rounds=9).after_round(4) for each in (games, other))
    assert first.games.equals(second.games) and first.ratings.equals(second.ratings)
    assert first.careers.equals(second.careers) and first.notices == second.notices
    assert (first.as_read.withdrawals, first.as_read.seeding) == (second.as_read.withdrawals, second.as_read.seeding)


def test_missing_byes_are_reported_and_lichess_is_named():
    games = table("1 A B 1-0; 1 C D 1-0; 2 A C 1-0; 2 B E 1-0; 2 D F 1-0")
    assert said(plain := hp.load(games, format="swiss"), "E in round 1") and not said(plain, "Lichess")
    assert said(hp.load(games.assign(GameURL="x"), format="swiss"), "Lichess file seems to lack byes")


def test_two_missed_rounds_are_a_withdrawal_unless_overruled():
    games = "1 A D 1-0; 1 E B 0-1; 1 C F 1-0; 2 B A 1/2; 2 D C 1-0; 2 E bye 1-0; 3 A C 1-0; 3 D E 0-1; 3 B bye 1-0"

    def final_points(**options):
        swiss = event(games, format="swiss", rounds=4, **options)
        return hp.forecast(swiss, hp.fit("base-rate", swiss, method="map"), sims=200).table

    assert final_points(withdrawn=["A"]).loc[["A", "F"], "expected_points"].tolist() == [2.5, 0]
    assert final_points(withdrawal="ignore").loc["F", "expected_points"] > 0


@pytest.mark.parametrize(
    ("games", "options", "message"),
    [
        (FIVE, {}, "--rounds"),
        (FIVE + "; 3 A B 1-0", {"rounds": 4}, "A has two games in round 3"),
        (FIVE.replace("E", "Caruana", 1).replace("E", "Carauna"), {"rounds": 4}, "one player spelt two ways"),
        ("3 A B 1-0; 3 C D 1-0", {"rounds": 4}, "Round 1 .* no game for 4"),
    ],
)
def test_a_swiss_that_cant_be_forecast_says_why(games, options, message):
    with pytest.raises(hp.InputError, match=message):
        hp.forecast(event(games, format="swiss", **options))


@pytest.mark.long
def test_real_swisses_are_recognised_and_no_unfinished_round_robin_is(shared):
    assert {hp.load(file).format for file in (shared / "events/swiss").iterdir()} == {"swiss"}
    for file in sorted((shared / "events/round-robin").iterdir())[::6]:
        games = pd.read_csv(file)
        for number in (2, 5, 8):
            assert hp.load(games[games["round"] <= number]).format not in ("swiss", "knockout"), file


def test_teams_are_recognised_by_meeting_as_teams():
    games = table(
        "1 A1 B1 1-0; 1 B2 A2 1/2; 1 C1 D1 1-0; 1 D2 C2 0-1; 2 A1 C1 1-0; 2 C2 A2 1/2; 2 B1 D1 1-0; 2 D2 B2 1-0"
    )
    teams = hp.load(games.assign(WhiteTeam=games["white"].str[0], BlackTeam=games["black"].str[0]), format="swiss")
    assert list(teams.squads) == list("ABCD")
    flags = {"A1": "IND", "A2": "USA", "B1": "IND", "B2": "FRA", "C1": "FRA", "C2": "NOR", "D1": "USA", "D2": "IND"}
    federations = games.assign(WhiteTeam=games["white"].map(flags), BlackTeam=games["black"].map(flags))
    assert said(teams, "team event") and not said(hp.load(federations), "team event")


def test_a_cut_tells_nothing_of_later_forfeits_or_entrants():
    cut = event(
        "1 A B 1-0; 1 C D 1-0; 2 C A 1/2; 2 B D 1/2; 3 A E +/-; 3 F C 0-1", format="swiss", rounds=4
    ).after_round(1)
    assert cut.players == tuple("ABCD") and not cut.notices


def test_one_game_missing_from_a_live_round_is_still_to_be_played():
    live = event("1 A D 1-0; 1 E B 0-1; 1 C F 1/2; 2 D C 1-0; 2 F E 1/2", format="swiss", rounds=2)
    found = hp.forecast(live, hp.fit("base-rate", live, method="map"), sims=400).table
    assert found["expected_points"][["A", "B"]].sum() == pytest.approx(3) and found["status"]["A"] == "open"


@pytest.mark.parametrize(("missing", "is_unfinished"), [((0, 4), True), ((3, 5), True), ((1, 5), False)])
def test_leaders_who_are_missing_from_the_last_round_are_still_playing(missing, is_unfinished):
    first = [(1, 2 * board, 2 * board + 1, "1-0" if board in (0, 2) else "1/2") for board in range(14)]
    rest = [number for number in range(30) if number not in missing]
    second = [(2, white, black, "1/2") for white, black in zip(rest[:14], rest[14:], strict=True)]
    rows = pd.DataFrame([*first, *second], columns=["round", "white", "black", "result"]).astype(str)
    read = hp.load(rows.assign(white="P" + rows["white"], black="P" + rows["black"]), format="swiss", rounds=5)
    assert ("each simulation pairs them" in " ".join(read.notices)) == is_unfinished
