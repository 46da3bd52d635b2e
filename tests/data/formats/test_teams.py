import re

import pandas as pd
import pytest
from leagues import boards, league, team_points
from making import all_play_all, game, loaded

import halfpoint as hp
from halfpoint.data.formats.teams.recognise import untagged_team_mates

TWO_ROUNDS = "1 A B 1==1; 1 C D 0===; 2 A C 11=0; 2 D B ===="
POINTS = {"A": (4, 5.5), "B": (1, 3), "C": (0, 3), "D": (3, 4.5)}
OLYMPIAD_TIEBREAKS = ["olympiad-sonneborn-berger", "game_points", "olympiad-buchholz"]


def said(event, words):
    return words in " ".join(event.notices)


@pytest.fixture
def teams(shared):
    return shared / "teams"


@pytest.mark.parametrize("name", ["etcc-2025-open.csv", "etcc-2025-open.trf"])
def test_all_forty_european_teams_have_the_checkers_ranks_and_values(teams, name):
    expected = pd.read_csv(teams / "etcc-2025-open-computed.csv", index_col="team")
    by_handbook = {"teams": {}, "tiebreaks": ["game-sonneborn-berger-cut-1", "game-points", "buchholz-cut-1"]}
    for rules, columns in (("olympiad", OLYMPIAD_TIEBREAKS), (by_handbook, by_handbook["tiebreaks"])):
        table = hp.standings(hp.load(teams / name, rules=rules, rounds=9)).teams
        assert list(table.index) == list(expected.index)
        assert table[["rank", "match_points", *columns]].to_numpy().tolist() == expected.iloc[:, :5].to_numpy().tolist()


@pytest.mark.parametrize(
    ("year", "medallists"),
    [(2022, ["Uzbekistan", "Armenia", "India II"]), (2024, ["India", "United States", "Uzbekistan"])],
)
def test_the_olympiads_published_medallists(teams, year, medallists):
    event = hp.load(teams / f"olympiad-{year}-open.pgn", rules="olympiad")
    table, computed = hp.standings(event).teams, pd.read_csv(teams / f"olympiad-{year}-open-computed.csv", index_col=1)
    assert list(table.index[:3]) == medallists and said(event, "Boards are missing")
    sure = computed[computed["own_games_complete"] & computed["opponents_games_complete"]]
    found = table.loc[sure.index, ["match_points", *OLYMPIAD_TIEBREAKS]]
    assert len(sure) > 10 and found.to_numpy().tolist() == sure.iloc[:, 1:5].to_numpy().tolist()
    if year == 2022:
        assert table["olympiad-sonneborn-berger"].iloc[1:3].tolist() == [382.5, 427.5]
        return
    # This file lists each match's games by name, and has lost most ratings.
    surnames = [name.partition(",")[0] for name in event.squads["India"]]
    assert surnames == ["Gukesh", "Praggnanandhaa", "Erigaisi", "Vidit", "Harikrishna"]
    assert event.ratings[list(event.squads["India"])].between(2690, 2780).all() and said(event, "table of careers")
    assert event.ratings["Ding, Liren"] > 2700 and said(event, "for 2270")
    assert hp.load(teams / f"olympiad-{year}-open.pgn", careers="none").ratings[list(event.squads["India"])].hasnans


def test_fides_sample_with_byes_and_defaults_has_its_checkers_values(teams):
    tiebreaks = ["game-sonneborn-berger-cut-1", "game-points", "buchholz-cut-1"]
    event = hp.load(
        teams / "fide-sample-team.trf", rules={"teams": {"bye": 1, "bye_game_points": 2}, "tiebreaks": tiebreaks}
    )
    expected = pd.read_csv(teams / "fide-sample-team-checker.tsv", sep="\t", index_col="StartNo").sort_index()
    table = hp.standings(event).teams.loc[list(event.squads), ["rank", "match_points", *tiebreaks]]
    assert table.to_numpy().tolist() == expected.to_numpy().tolist()
    assert team_points(hp.load(teams / "fide-sample-team.trf")) == team_points(event)


def test_a_clubs_unlisted_byes(teams):
    event, official = hp.load(teams / "club-swiss-2025.csv"), pd.read_csv(teams / "club-swiss-2025-official.csv")
    assert team_points(event) == {row.team: (row.tb1_mp, row.tb2_gp) for row in official.itertuples()}
    assert list(hp.standings(event).teams.index) == list(official["team"]) and said(event, "had the bye")


@pytest.mark.parametrize("name", ["etcc-2025-open.csv", "club-swiss-2025.csv"])
def test_real_games_fall_into_teams_without_their_tags(teams, name):
    games = pd.read_csv(teams / name).drop(columns=["white_team", "black_team", "board"])
    for untagged in (games, games[games["round"] <= 4], games.sample(frac=1, random_state=0)):
        event = hp.load(untagged, format="swiss", rounds=9)
        assert said(event, "fall into teams")
        with pytest.raises(hp.InputError, match="Give the squads"):
            hp.forecast(event)


def test_shuffled_games_give_the_real_board_order(teams):
    games = pd.read_csv(teams / "etcc-2025-open.csv")
    real, found = hp.load(games).games, hp.load(games.drop(columns="board").sample(frac=1, random_state=0)).games
    both = real.merge(found, on=["round", "white", "black"])
    assert (both["match_board_x"] == both["board"]).all() and (both["match_board_y"] == both["board"]).mean() > 0.97


@pytest.mark.parametrize("players", [12, 14, 16, 20])
def test_no_round_of_a_round_robin_looks_like_teams(players):
    games = all_play_all([f"P{number}" for number in range(players)], []).assign(status="pending")
    assert not any(untagged_team_mates(games[games["round"] <= last]) for last in range(1, players))


def test_tags_in_a_pgn_and_squads_in_an_event_file_agree(tmp_path):
    games = boards(TWO_ROUNDS)
    pgn = "".join(game(*row[:4], WhiteTeam=row[4], BlackTeam=row[5]) for row in games.to_numpy())
    assert team_points(loaded(tmp_path, pgn)) == POINTS
    games.iloc[:, :4].to_csv(tmp_path / "games.csv", index=False)
    squads = "".join(f"{team} = {[f'{team}{n}' for n in range(1, 6)]}\n" for team in "ABCD")
    event = loaded(tmp_path, f'games = "games.csv"\nrules = "league"\n[squads]\n{squads}', "event.toml")
    assert team_points(event) == POINTS and event.squads["A"][-1] == "A5" and event.as_ranked.counts["pending"] == 2


def test_a_stated_score_or_default_overrules_the_games(tmp_path):
    boards("1 A B 1=0.; 1 C D 0===; 2 A C 11=0").to_csv(tmp_path / "games.csv", index=False)
    assert said(hp.load(tmp_path / "games.csv"), "could change the result of 1: A 1½-1½ B in round 1")
    matches = '{round = 1, home = "B", away = "A", score = "1½-2½"}, {round = 2, home = "B", away = "D", score = "-+"}'
    event = loaded(tmp_path, f'games = "games.csv"\nrules = "league"\nmatches = [{matches}]', "event.toml")
    assert team_points(event) == {"A": (4, 5), "B": (0, 1.5), "C": (0, 3), "D": (4, 6.5)}
    assert not said(event, "Boards are missing")
    assert team_points(event.after_round(1))["D"] == (2, 2.5)


def test_match_points_colours_and_the_bye_are_rules():
    rules = {
        "format": "swiss",
        "rounds": 3,
        "teams": {"win": 3, "draw": 2, "loss": 1, "bye": 2, "bye_game_points": 1.5},
    }
    event = hp.load(boards("1 A B 1==1; 2 C A ====", "WBBW"), rules=rules)
    assert team_points(event) == {"A": (5, 5), "B": (3, 2.5), "C": (4, 3.5)} and event.shape.colours == "WBBW"


def test_a_round_that_lists_only_its_finished_games_is_still_in_play():
    event = league("1 A B 1==1; 1 C D 0===; 2 A C 1...; 2 D B .=..")
    assert team_points(event)["A"] == (2, 3) and said(event, "still in play")
    assert event.as_ranked.games.query("round == 2")["boards_left"].tolist() == [3, 3]


@pytest.mark.parametrize(
    ("last_round", "in_play"),
    [
        ("4 A E 1==.; 4 B D 1=0*; 4 C F ====", 2),
        ("4 A E 1==.; 4 B D 1=0.; 4 C F ====", 2),
        ("4 A E 111.; 4 B D 1=0=", 0),
        ("4 A E 1==.; 4 B D 1=0=", 1),
    ],
)
def test_a_few_missing_boards_are_in_play_if_others_are_or_none_was_ever_missing(last_round, in_play):
    pairs = ["1 A B", "1 C D", "1 E F", "2 A C", "2 B E", "2 D F", "3 A D", "3 B F", "3 C E"]
    text = "; ".join(f"{pair} 1===1===" for pair in pairs) + "; " + re.sub(r"( \S{4})(?=;|$)", r"\1====", last_round)
    matches = league(text).as_ranked.games.query("round == 4 and white_halves > 0")
    assert (matches["status"] == "pending").sum() == in_play


@pytest.mark.parametrize(("first", "is_over"), [("1=0.====", True), ("1=0=====", False)])
def test_a_backtest_takes_a_last_missing_board_for_a_forfeit_if_earlier_ones_are_missing(first, is_over):
    whole = "; ".join(f"{pair} 1===1===" for pair in ["1 C D", "2 A C", "2 D B", "3 B C"])
    event = league(f"1 A B {first}; {whole}; 3 A D 1==.====")
    assert event.as_ranked.counts["pending"] == 1
    scores = hp.backtest(event, method="map", sims=50).table
    assert ("winner_log_loss" in scores and scores["winner_log_loss"].notna().all()) == is_over


def test_the_numbers_of_the_boards_show_their_count_while_round_one_is_played():
    games = boards("1 A B 1....=; 1 C D .0...1").assign(board=[1, 6, 2, 6])
    event = hp.load(games, rules="league")
    assert event.as_ranked.games.query("round == 1")["boards_left"].tolist() == [4, 4] and said(event, "have 6 boards")


def test_a_team_with_no_finished_game_is_not_absent_from_a_round_in_play(teams):
    games = hp.load(teams / "olympiad-2024-open.pgn", careers="none").as_read.games
    has_india = (games["white_team"] == "India") | (games["black_team"] == "India")
    live = hp.load(
        games[(games["round"] < 11) | ~has_india].filter(regex="^(round|result|(white|black)(_team)?)$"),
        rules="olympiad",
    )
    assert live.as_ranked.games.query("round == 11 and white == 'India'").empty and said(live, "simulation pairs them")


def test_an_empty_board_is_no_member_of_the_squad():
    event = hp.load(boards("1 A B 1==1; 1 C D 0==1").replace({"B4": "N.N.", "D4": "Default"}), rules="league")
    assert (event.squads["B"], event.counts["played"], team_points(event)["A"]) == (("B1", "B2", "B3"), 6, (2, 3))


@pytest.mark.parametrize(("rule", "points"), [("", (0, 0)), ("teams = {bye = 1, bye_game_points = 0.5}", (1, 0.5))])
def test_a_leagues_rest_scores_only_by_its_rules(tmp_path, rule, points):
    matches = '{round = 1, home = "A", away = "B", score = "1-0"}, {round = 1, home = "C", away = "bye"}'
    text = f'rules = "league"\n{rule}\nmatches = [{matches}]\n[squads]\nA = ["Ann"]\nB = ["Bob"]\nC = ["Cy"]'
    assert team_points(loaded(tmp_path, text, "event.toml"))["C"] == points


def test_a_cut_keeps_a_leagues_fixtures_but_only_the_next_line_ups():
    cut = league(f"{TWO_ROUNDS}; 3 A:1235 D 1111; 3 B C 0000").after_round(1)
    assert cut.games["round"].max() == 2 and cut.as_ranked.games["round"].tolist() == [1, 1, 2, 2, 3, 3]
    assert team_points(cut)["A"] == (2, 3)


def test_slips_in_the_tags_are_mended_and_said():
    games = boards(f"{TWO_ROUNDS}; 3 A D 1111; 3 B C 0000")
    slipped, in_last = games.copy(), games["round"] == "3"
    slipped.loc[in_last, ["white_team", "black_team"]] = games.loc[in_last, ["white_team", "black_team"]].replace(
        "A", "Ay"
    )
    slipped.loc[0, "white_team"] = ""
    slipped.loc[5, "black_team"] = games.loc[5, "black_team"] + "."
    event = hp.load(slipped)
    assert team_points(event) == team_points(hp.load(games)) and said(event, "'Ay' as A in round 3")


@pytest.mark.parametrize(
    ("text", "options", "why"),
    [
        ("1 A B 1==1; 1 A:5678 C 0===", {"rules": "league"}, "A meets two teams in round 1"),
        (TWO_ROUNDS, {"rules": {"format": "swiss", "teams": {"boards": 3}}}, "on at most 3 boards"),
        (TWO_ROUNDS, {"format": "knockout"}, "only a Swiss or a round-robin"),
        (TWO_ROUNDS, {"rules": {"format": "swiss", "scoring": {"win": 3, "draw": 1}}}, "Match points go under"),
        (TWO_ROUNDS, {"rules": {"format": "round-robin", "playoff": [{"games": 2}]}}, "have a play-off"),
        (TWO_ROUNDS, {}, "--rules olympiad, --rules league"),
    ],
)
def test_what_cant_be_forecast_says_why(text, options, why):
    event = hp.load(boards(text), **options)
    assert event.counts["played"] and len(hp.standings(event).table)
    with pytest.raises(hp.InputError, match=why):
        hp.forecast(event)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('matches = [{round = 1, home = "A", away = "Z"}]', "team 'Z'"),
        ('matches = [{round = 1, home = "A", away = "A"}]', "needs two teams"),
        ('matches = [{round = 1, home = "A", away = "B", score = "won"}]', "read the score"),
        ('matches = [{round = 1, home = "A", away = "B"}, {round = 1, home = "A", away = "bye"}]', "against both"),
        ('matches = [{round = 1, home = "A", away = "B", score = "5-0"}]\nteams = {boards = 2}', "boards can give"),
        ('matches = [{round = 1, home = "A", away = "B"}, {round = 1, home = "B", away = "A"}]', "matches 1 and 2"),
        ('rules = {teams = {colours = "WX"}}', "a W or a B"),
        ('rules = {tiebreaks = ["game-points"]}', "need a table"),
    ],
)
def test_a_faulty_event_file_is_refused(tmp_path, text, why):
    with pytest.raises(hp.InputError, match=why):
        loaded(tmp_path, f'{text}\n[squads]\nA = ["Ann", "Al"]\nB = ["Bob", "Bea"]', "event.toml")


def test_a_team_that_leaves_a_league_loses_the_rest_by_default():
    points = team_points(league(TWO_ROUNDS, withdrawn=["C"]))
    assert points == POINTS | {"B": (3, 7)}


def test_tags_that_are_changed_round():
    games = boards(f"{TWO_ROUNDS}; 3 A D 1111; 3 B C 0000")
    swapped = games.copy()
    swapped.loc[0, ["white_team", "black_team"]] = ["B", "A"]
    assert team_points(hp.load(swapped)) == team_points(hp.load(games)) and said(hp.load(swapped), "changed round")
    by_venue = games.assign(**{tag: games[tag].groupby(games.index // 4).transform("first") for tag in list(games)[4:]})
    with pytest.raises(hp.InputError, match="White on every board"):
        hp.forecast(hp.load(by_venue, rules="league"))


def test_rounds_that_have_only_scores_and_a_reserve_in_two_squads(tmp_path):
    scores = [(1, "A", "B", "2-1"), (2, "B", "C", "0-0"), (3, "C", "A", "1½-1½")]
    matches = ", ".join(f'{{round = {n}, home = "{a}", away = "{b}", score = "{score}"}}' for n, a, b, score in scores)
    squads = 'A = {Ann = 2000, Al = 1900}\nB = ["Bob", "Al"]\nC = ["Cy", "Cat"]'
    event = loaded(tmp_path, f'rules = "league"\nmatches = [{matches}]\n[teams]\nwin = 3\n[squads]\n{squads}', "e.toml")
    assert team_points(event) == {"A": (4, 3.5), "B": (0, 1), "C": (1, 1.5)}
    assert (event.reached, team_points(event.after_round(1))["A"], event.ratings["Al"]) == (3, (3, 2), 1900)


def test_a_trf_whose_only_sign_of_teams_is_that_they_meet(tmp_path):
    rounds = ["   3 w 1     5 w =", "   4 b 1     6 b =", "   1 b 0  0000 - H", "   2 w 0  0000 - H"]
    rounds += ["0000 - Z     1 b =", "0000 - Z     2 w ="]
    players = [f"001 {n:4}      Player {'ABCDEF'[n - 1]}".ljust(91) + own for n, own in enumerate(rounds, 1)]
    teams = [f"013 {team:32}{first:4} {first + 1:4}" for team, first in (("X", 1), ("Y", 3), ("Z", 5))]
    text = "\n".join(["012 Cup", "142 3", *players, *teams])
    league = loaded(tmp_path, text, "cup.trf", rules="league")
    assert league.format == "round-robin" and team_points(league) == {"X": (3, 3), "Y": (1, 1), "Z": (1, 1)}
    assert team_points(loaded(tmp_path, f"{text}\n362 TW 3.0   TD 1.0   TL 0.0", "cup.trf"))["X"] == (4, 3)


def test_a_knockout_does_not_fall_into_teams(shared):
    event = hp.load(shared / "wild/chessforge_world_cup_2025_tags.pgn")
    assert event.format == "knockout" and not event.shape.teams


def test_a_player_who_leaves_forfeits_only_a_game_under_way():
    event = league("1 A B 1*; 1 C D 11; 2 A C **; 2 B D **", withdrawn="A2")
    own = event.games[(event.games["white"] == "A2") | (event.games["black"] == "A2")]
    assert own[["round", "status"]].to_numpy().tolist() == [[1, "unplayed"]] and said(event, "They forfeit")
    assert event.as_ranked.games.query("round == 2")["boards_left"].tolist() == [2, 2]


def test_a_game_is_under_way_from_its_first_move():
    rows = boards("1 A B 1=; 1 C D 11; 2 A C **; 2 B D **").assign(ply=[0] * 4 + [40] * 4)
    assert said(hp.load(rows, rules="league", withdrawn="A2"), "They forfeit")


def test_a_team_with_no_rating_starts_where_other_unrated_players_do():
    rows = boards(";".join(f"1 {pair[0]} {pair[1]} 1=" for pair in ("AB", "CD", "EF", "GH", "IJ", "KL")))
    ratings = {f"{team}1": 1800 for team in "ABCDE"} | {f"{team}{board}": 2500 for team in "FGHIJK" for board in "12"}
    rows = rows.assign(white_elo=rows["white"].map(ratings), black_elo=rows["black"].map(ratings))
    priors = hp.fit("davidson", hp.load(rows, rules="league"), method="map").about["priors"]
    assert priors["unrated[L1]"] == priors["unrated[A2]"] and "-700" in priors["unrated[L1]"]
