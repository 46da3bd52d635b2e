"""The odds under a reader's picks, against `--if`."""

import tomllib

import pandas as pd
import pytest
from leagues import boards
from making import all_play_all, event, long_but_for, match_of, simulated_swiss
from pages import (
    as_chances,
    check_keyboard,
    check_printing,
    check_structure,
    check_words,
    pick,
    shown,
    stated_error,
    status,
    uncertain_chances,
)

import halfpoint as hp
from halfpoint.data.catalogue.rules_file import PRESETS
from halfpoint.data.rules import TIEBREAK_NAMES

SIMS = 60_000
SIX = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]
RESULTS = ["1/2", "1-0", "1/2", "0-1", "1/2", "1/2", "1-0"] * 5
VERBS = {"w": "beats", "d": "draws", "b": "loses to"}
SWISS = "1 Ann Di 1-0; 1 Ed Bob 0-1; 1 Cy Flo 1/2; 2 Bob Ann *; 2 Flo Ed *; 2 Di Cy *"
TEAMS = "1 A B 1=0=; 1 C D =1==; 2 D A ****; 2 B C ****"


def rated(games):
    ratings = {name: 2780 - 35 * at for at, name in enumerate(SIX)}
    return games.assign(white_elo=games["white"].map(ratings), black_elo=games["black"].map(ratings))


def round_robin(rules, played, cycles=1):
    return hp.load(rated(all_play_all(SIX, RESULTS[:played], cycles)), rules=rules)


EVENTS = {
    "default": lambda: round_robin("default", 6),
    "candidates": lambda: round_robin("candidates", 21, cycles=2),
    "candidates-2013": lambda: round_robin("candidates-2013", 21, cycles=2),
    "tata-steel": lambda: round_robin("tata-steel", 6),
    "norway-chess": lambda: round_robin("norway-chess", 6),
    "tata-steel-2018": lambda: round_robin("tata-steel-2018", 6),
    "norway-chess-2019": lambda: round_robin("norway-chess-2019", 6),
    "london-classic-2009": lambda: round_robin("london-classic-2009", 6),
    "world-championship": lambda: hp.load(rated(match_of(1, 7, 1)), rules="world-championship"),
    "olympiad": lambda: hp.load(boards(TEAMS), rules="olympiad", rounds=3),
    "league": lambda: hp.load(boards(TEAMS), rules="league"),
    **{
        name: lambda name=name: event(SWISS, rules=name, rounds=3)
        for name in ("grand-swiss", "grand-swiss-2021", "world-rapid", "world-blitz")
    },
}


def test_every_setting_of_a_preset_has_an_event_here():
    def settings(name):
        table = tomllib.loads((PRESETS / f"{name}.toml").read_text())
        return {*table, *table.get("scoring", ()), *(key for stage in table.get("playoff", ()) for key in stage)}

    untried = (
        set()
        .union(*(settings(file.stem) for file in PRESETS.iterdir()))
        .difference(*map(settings, [*EVENTS, "world-cup"]))
    )
    # The tie-breaks' test has the first, and the knockouts and phases have tests of their own.
    assert untried == {"holder", "final_games", "phase"}


def set_and_compare(page, event, chances, rows, letters, tolerance, /, **options):
    """Set these of the forecast's listed games, and hold the page to the same results under --if."""
    assume = []
    for game, letter in zip(rows.itertuples(), letters, strict=False):
        earlier = sum(text.startswith(f"{game.white} ") and f" {game.black} with" in text for text in assume)
        pick(page, f"{game.white} - {game.black}", letter, nth=earlier)
        assume.append(f"{game.white} {VERBS[letter]} {game.black}" + ("" if event.has_matches else " with White"))
    expected = hp.forecast(event, chances, assume=assume, sims=SIMS, **options)
    found = as_chances(shown(page))
    assert abs(found - expected.table[expected.goal.chance]).max() < tolerance
    assert found.is_monotonic_decreasing or abs(found - found.cummin()).max() < 0.006
    return expected


@pytest.mark.parametrize("rules", long_but_for(("candidates", "grand-swiss"), EVENTS))
def test_picks_give_what_if_gives_under_every_preset(visit, rules):
    event = EVENTS[rules]()
    chances = uncertain_chances(event.players)
    forecast = hp.forecast(event, chances, sims=SIMS)
    page = visit(forecast)
    is_replayed = "Set as many as you like" in page.inner_text("#set")
    assert is_replayed == (event.format in ("round-robin", "double-round-robin", "match") and not event.has_matches)
    assert is_replayed or "of the next round" in page.inner_text("#set")
    # Both sides have Monte Carlo error, of 0.002 at most; a page that looks odds up has more, and rounds them.
    rows = forecast.pairings.iloc[[0, 1, -1] if is_replayed else [0, 1]]
    set_and_compare(page, event, chances, rows, "bdb", 0.013 if is_replayed else 0.03)
    if rules in ("candidates", "world-championship", "olympiad", "grand-swiss"):
        check_words(page)
        check_structure(page)
        check_keyboard(page, most=15)
        check_printing(page)


@pytest.mark.parametrize("tiebreak", long_but_for(["direct-encounter"], TIEBREAK_NAMES))
def test_each_tie_break_decides_the_places_as_in_python(visit, tiebreak):
    games = rated(all_play_all(SIX[:5], [*RESULTS[:3], "+/-", *RESULTS[4:6]]))
    games["colours_known"] = games.index < 8
    holder = {"holder": SIX[3]} if tiebreak == "title-holder" else {}
    event = hp.load(games, rules={"format": "round-robin", "tiebreaks": [tiebreak], "top": 2, **holder})
    chances = uncertain_chances(event.players, draws=50)
    forecast = hp.forecast(event, chances, sims=100)
    set_and_compare(visit(forecast), event, chances, forecast.games.head(1), "d", 0.013)


@pytest.mark.parametrize("rules", long_but_for(["tata-steel"], ["tata-steel", "tata-steel-2018"]))
def test_a_play_off_of_many_is_played_as_in_python(visit, rules):
    event = hp.load(rated(all_play_all(SIX, ["1/2"] * 13)), rules=rules)
    chances = uncertain_chances(event.players)
    forecast = hp.forecast(event, chances, sims=100)
    set_and_compare(visit(forecast), event, chances, forecast.games.head(1), "d", 0.013)


@pytest.mark.long
def test_a_play_off_with_its_own_draw_rate_and_rapid_ratings(visit, tmp_path):
    all_play_all(SIX[:4], ["1/2"] * 5).to_csv(tmp_path / "games.csv", index=False)
    players = ", ".join(f'{{name = "{name}", rapid_rating = {2800 - 90 * at}}}' for at, name in enumerate(SIX[:3]))
    rules = '{playoff = [{games = 2, draw_rate = 0.6}, {decisive = "armageddon"}]}'
    (tmp_path / "cup.toml").write_text(f'games = "games.csv"\nrules = {rules}\nplayers = [{players}, "Di"]')
    event = hp.load(tmp_path / "cup.toml", rounds=3)
    forecast = hp.forecast(event, chances := uncertain_chances(event.players), sims=100)
    assert set_and_compare(visit(forecast), event, chances, forecast.games, "d", 0.013).p_playoff == 1


def test_an_armageddon_can_be_set(visit):
    games = EVENTS["norway-chess"]().games.iloc[:6, :4]
    armageddon = games.iloc[[2]].assign(result="1-0", round=f"{games['round'][2]} armageddon")
    event = hp.load(pd.concat([games, armageddon]), rules="norway-chess", format="round-robin")
    chances = uncertain_chances(event.players)
    assert event.counts["playoff"] == 1 and "½*" in hp.standings(event).crosstable.loc[games["white"][2]].tolist()
    forecast = hp.forecast(event, chances, sims=100)
    page, (drawn, coming) = visit(forecast), (event.games.iloc[0], forecast.games.iloc[0])
    pick(page, f"{drawn.white} - {drawn.black}: the armageddon", "y")
    pick(page, f"{coming.white} - {coming.black}", "x")
    assume = [f"{drawn.black} beats {drawn.white} in armageddon", f"{coming.white} beats {coming.black} in armageddon"]
    expected = hp.forecast(event, chances, assume=assume, sims=SIMS).table["p_win"]
    assert abs(as_chances(shown(page)) - expected).max() < 0.013


@pytest.mark.long
def test_a_game_that_was_set_by_hand_still_teaches_what_if_teaches(visit):
    event = round_robin("default", 3)
    chances, game = uncertain_chances(event.players), event.games.iloc[3:4]
    by_hand = {"chances": {"{white}-{black}".format_map(game.iloc[0]): (0.1, 0.1, 0.8)}}
    page = visit(hp.forecast(event, chances, sims=100, **by_hand))
    set_and_compare(page, event, chances, game, "w", 0.013, **by_hand)


@pytest.mark.parametrize(
    "picks",
    long_but_for([("dbdwdd", 2)], [("wwwww", 1), ("dbdwdd", 2), ("bwdbwdb", 1), ("bwdbwdb", 2), ("d" * 9, 2)]),
)
def test_what_is_settled_reads_as_settled(visit, picks):
    letters, top = picks
    event = round_robin({"tiebreaks": ["sonneborn-berger"]}, 6)
    chances, options = uncertain_chances(event.players, draws=20), {"top": top, "goal": "top"}
    forecast = hp.forecast(event, chances, sims=100, **options)
    expected = set_and_compare(page := visit(forecast), event, chances, forecast.games, letters, 0.06, **options)
    proved = expected.table["status_top"]
    if expected.is_over:  # and so the tie-breaks have settled the rest
        proved = expected.table["p_top"].map({0: "eliminated", 1: "clinched"}).fillna("open")
    assert pd.Series(shown(page)).map(status).to_dict() == proved.to_dict()


def test_picks_that_only_together_settle_a_league_say_so(visit):
    event = hp.load(boards("1 A B 1=; 1 C D 1=; 2 A C ==; 2 D B ==; 3 A D **; 3 B C **"), rules="league")
    page = visit(hp.forecast(event, uncertain_chances(event.players), sims=2000))
    pick(page, "A - D", "w")
    assert shown(page)["A"].endswith("%")
    pick(page, "B - C", "d")
    assert (shown(page)["A"], shown(page)["C"]) == ("title won", "no title")


def test_points_follow_the_picks_and_are_marked(visit):
    event = round_robin("norway-chess", 6)
    page, game = visit(forecast := hp.forecast(event, uncertain_chances(SIX), sims=100)), None
    game, before = forecast.games.iloc[0], forecast.table["points"]
    for letter, gains in {"w": (3, 0), "y": (1, 1.5), "d": (1, 1)}.items():
        pick(page, f"{game.white} - {game.black}", letter)
        points = dict(zip(shown(page), page.locator(".outcome .points").all_text_contents(), strict=True))
        expected = before.add(pd.Series(gains, [game.white, game.black]), fill_value=0)
        assert {name: float("0" + text.strip("*").replace("½", ".5")) for name, text in points.items()} == dict(
            expected
        )
        assert {name for name, text in points.items() if text.endswith("*")} == {game.white, game.black}


def test_the_reader_may_switch_between_the_title_and_qualifying(visit):
    event, chances = round_robin("default", 6), uncertain_chances(SIX)
    page = visit(forecast := hp.forecast(event, chances, sims=100, top=2))
    page.select_option("#goal", label="The chance of qualifying (top 2)")
    set_and_compare(page, event, chances, forecast.games.head(2), "bw", 0.013, top=2, goal="top")


@pytest.fixture(scope="module")
def large_swiss():
    """Simulated: 140 players after five rounds of seven, so the last boards of round 6 are not kept."""
    event, chances = simulated_swiss(140, played=5, rounds=7)
    return event, chances, hp.forecast(event, chances, sims=10_000, top=2)


@pytest.mark.parametrize(
    "letters", long_but_for(["wdwddwdwbddwdwdwbdww"], ["b", "wdwddwdwbddwdwdwbdww", "bbb", "dddddddd"])
)
def test_any_of_the_top_boards_can_be_set_within_the_stated_error(visit, large_swiss, letters):
    event, chances, forecast = large_swiss
    page = visit(forecast, 390)
    games = page.locator("#picks details").first.locator("legend").all_text_contents()
    assert len(games) == 20
    assume = []
    for game, letter in zip(games, letters, strict=False):
        pick(page, game, letter)
        assume.append(game.replace(" - ", f" {VERBS[letter]} "))
    found, expected = as_chances(shown(page)), hp.forecast(event, chances, assume=assume, sims=5_000).table["p_win"]
    assert abs(found - expected[found.index]).max() < stated_error(page) + 0.02 < 0.3
    assert expected.drop(found.index).max() < 0.03


@pytest.mark.long
def test_a_followed_players_game_comes_first_however_low_its_board(visit, large_swiss):
    event, _, forecast = large_swiss
    page, last = visit(forecast, 320), forecast.table.index[-1]
    page.fill("#search", last.lower())
    page.press("#search", "Enter")
    game = forecast.games.query("white == @last or black == @last").iloc[0]
    card, rank = page.inner_text("#card"), hp.standings(event).table.at[last, "rank"]
    assert all(words in card for words in (f"{rank}", game.white, game.black, "no title", "can't qualify"))
    page.locator("#own-game [value=w]").check()
    shown(page)
    strip = page.locator(".outcome ol").bounding_box()
    for name in (game.white, game.black):
        row = page.locator(".outcome li", has_text=name).bounding_box()
        assert strip["y"] <= row["y"] + 1 and row["y"] + row["height"] <= strip["y"] + strip["height"] < 800
