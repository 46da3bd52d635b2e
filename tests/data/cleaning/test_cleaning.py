import pandas as pd
import pytest
from making import all_play_all, event, table

import halfpoint as hp
from halfpoint.data.cleaning.spelling import find_player


def spelt(*names, same_round=False, **columns):
    """Each name beats a different stranger."""
    rounds = 1 if same_round else range(1, len(names) + 1)
    strangers = [f"Stranger{at}" for at in range(len(names))]
    read = hp.load(pd.DataFrame({"round": rounds, "white": names, "black": strangers, "result": "1-0", **columns}))
    return read.games["white"].nunique(), " ".join(read.notices)


@pytest.mark.parametrize(
    "names",
    [
        ("Blübaum, Matthias", "Bluebaum, Matthias", "MATTHIAS BLUBAUM"),
        ("Duda,J", "Jan-Krzysztof Duda", "Duda, Jan Krzysztof", "J. K. Duda"),
        ("Nakamura,Hi", "GM Hikaru Nakamura"),
        ("Ding Liren", "Liren Ding", "Ding, Liren"),
        ("Карлсен, Магнус", "Магнус Карлсен"),
    ],
)
def test_one_person(names):
    people, notices = spelt(*names)
    assert (people, "Merged" in notices) == (1, True)
    assert spelt(*names, same_round=True)[0] == len(names)


@pytest.mark.parametrize(
    "names",
    [
        ("Muzychuk, Anna", "Muzychuk, Alla", "Muzychuk,A"),
        ("Wang, Yu", "Wang, Yue"),
        ("Li, Wei", "Wei, Li", "Wei Li"),
        ("Smith, Jan", "Smith, Janet"),
        ("Engine 1.2", "Engine 2.1"),
        ("Bot1", "Bot10"),
        ("Manuel, Jo", "Manul, Jo"),
    ],
)
def test_different_people(names):
    assert spelt(*names)[0] == len(names)


def test_fide_ids_come_first():
    assert spelt("Pragg", "Praggnanandhaa R", WhiteFideId=[25059530, 25059530])[0] == 1
    assert spelt("Wang, Hao", "Hao Wang", WhiteFideId=[1, 2])[0] == 2
    assert spelt("Wang, Hao", "Wang, Hao", WhiteFideId=[1, 2])[0] == 2


def test_people_who_met_are_never_merged():
    assert len(event("1 ann ANN 1-0").players) == 2
    with pytest.raises(hp.InputError, match="played each other"):
        event("1 Ann Bob 1-0", aliases={"Ann": "Bob"})


def test_aliases_and_accounts():
    assert event("1 Nepo Bob 1-0; 2 Bob Ian 1-0", aliases={"nepo": "Ian"}).players == ("Ian", "Bob")
    with pytest.raises(hp.InputError, match="Unknown player 'Zed'"):
        event("1 Ann Bob 1-0", aliases={"Zed": "Ann"})
    online = pd.DataFrame({"white_id": ["ann", "Ann", "007"], "black_id": ["bye", "null", "7"], "winner": "white"})
    assert (len(hp.load(online).players), hp.load(online).counts["played"]) == (6, 3)


def test_a_player_is_found_by_any_unambiguous_part():
    players = ["Ding Liren", "Gukesh D", "Nepomniachtchi, Ian", "So, Wesley", "Sokolov, Ivan", "Müller, Jan"]
    assert [find_player(text, players) for text in ("nepo", "So", "mueller", "liren ding")] == [
        players[i] for i in (2, 3, 5, 0)
    ]
    with pytest.raises(hp.InputError, match="could be any of"):
        find_player("I", players)


def test_repeats_are_dropped_and_disagreements_refused():
    assert event("1 A B *; 1 C D 1-0; 1 A B 0-1; 1 C D 1-0").games["result"].tolist() == ["1-0", "0-1"]
    for second in ("1 A B 0-1", "1 B A 1-0"):
        with pytest.raises(hp.InputError, match=r"row 1 has A - B in round 1 as 1-0 and .* row 3 has"):
            event(f"1 A B 1-0; 1 C D 1-0; {second}")
    assert hp.load(table("1 A B 1/2; 1 A B 1/2").drop(columns="round")).counts["played"] == 2


@pytest.mark.parametrize("rounds", [("4", "5"), ("4.1", "4.2"), ("TB1", "TB2"), ("?", "?")])
def test_a_play_off_is_set_apart(rounds):
    level = "1 A B 1/2; 1 C D 1/2; 2 A C 1-0; 2 B D 1-0; 3 D A 0-1; 3 C B 0-1"
    read = event(f"{level}; {rounds[0]} A B 1-0; {rounds[1]} B A 1/2")
    assert (read.format, read.counts["played"], read.counts["playoff"]) == ("round-robin", 6, 2)


def test_the_start_of_a_second_cycle_is_no_play_off():
    games = all_play_all("ABCD", ["1/2"] * 8, cycles=2).head(8)
    assert hp.load(games).counts == {"played": 8, "unplayed": 0, "pending": 4, "playoff": 0}


@pytest.mark.parametrize(
    ("games_played", "rule", "players", "unplayed"),
    [(2, None, 5, 0), (3, None, 6, 2), (2, "forfeit", 6, 3), (3, "annul", 5, 0), (2, "ignore", 6, 0)],
)
def test_withdrawals(games_played, rule, players, unplayed):
    games = all_play_all("ABCDEF", ["1-0"] * 15)
    read = hp.load(games[(games["round"] <= games_played) | (games["white"] != "A")], withdrawal=rule)
    assert (len(read.players), read.counts["unplayed"]) == (players, unplayed)
    assert len(read.after_round(games_played).players) == 6, "nobody knew then"


def test_the_user_can_name_a_withdrawal():
    read = hp.load(all_play_all("ABCD", ["1-0"] * 4), withdrawn=["A"])
    assert read.games.query("white == 'A'")["result"].tolist() == ["1-0", "1-0", "0-1"]


def test_a_stray_rating_is_reported_and_replaced():
    read = hp.load(all_play_all("ABCD", ["1-0"] * 6).assign(white_elo=[275, *[2750] * 5], black_elo=2750))
    assert "A at 275, not 2750" in read.notices[0]
    assert set(read.games["white_rating"]) == {2750}


def test_a_lone_return_game_between_the_leaders_is_asked_about():
    level = "1 A B 1/2; 1 C D 1/2; 2 A C 1-0; 2 B D 1-0; 3 D A 0-1; 3 C B 0-1"
    with pytest.raises(hp.InputError, match="play-off or the start of a second cycle"):
        event(f"{level}; 4 B A 1-0")
    assert event(f"{level}; 4 B A 1-0", format="round-robin").counts["playoff"] == 1


def test_a_typing_slip_stops_a_round_robins_forecast():
    games = all_play_all(["Ann Lee", *"BCDEF"], ["1-0"] * 9).head(9)
    games.loc[6, "white"] = "Anne Lee"
    with pytest.raises(hp.InputError, match="--alias 'Anne Lee=Ann Lee'"):
        hp.forecast(hp.load(games, format="round-robin"))


def test_under_armageddon_rules_a_second_game_after_a_draw_is_one():
    read = event("1 A B 1/2; 1 A B 1/2; 1 C D 1-0", rules="norway-chess")
    assert hp.standings(read).table["points"].to_dict() == {"C": 3, "B": 1.5, "A": 1, "D": 0}
