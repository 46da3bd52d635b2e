"""A knockout's page, against `--if`."""

import pytest
from making import event, table
from pages import (
    as_chances,
    check_keyboard,
    check_structure,
    check_words,
    pick_winner,
    shown,
    stated_error,
    uncertain_chances,
)

import halfpoint as hp

PLAYERS = ["Ann", "Hal", "Di", "Ed", "Bob", "Gus", "Cy", "<b>Flo"]
QUARTER_FINALS = (
    "1.1 Ann Hal 1/2; 1.2 Hal Ann *; 1.1 Di Ed *; 1.2 Ed Di *; "
    "1.1 Bob Gus 1-0; 1.2 Gus Bob 1/2; 1.1 Cy <b>Flo 0-1; 1.2 <b>Flo Cy *"
)
FINAL = "1.1 Ann Di 1-0; 1.2 Di Ann 1/2; 1.1 Bob Cy 1-0; 1.2 Cy Bob 1/2"


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cup")
    table(QUARTER_FINALS).to_csv(folder / "games.csv", index=False)
    (folder / "cup.toml").write_text(f'games = "games.csv"\nrules = "world-cup"\nbracket = {PLAYERS}')
    return hp.load(folder / "cup.toml")


def test_a_picked_winner_has_the_odds_of_the_tournaments_in_which_they_won(visit, cup):
    chances = uncertain_chances(PLAYERS)
    page, ranks = visit(hp.forecast(cup, chances, sims=20_000), 390), hp.tournaments(cup, chances, sims=200_000)["rank"]
    assert page.inner_text(".kicker") == "Quarter-finals: under way"
    agrees = True
    for name, stage, among in (("Hal", "Quarter-finals", 4), ("Ed", "Quarter-finals", 4), ("Ed", "Semi-finals", 2)):
        pick_winner(page, name, stage)
        agrees = agrees & (ranks.sel(player=name, drop=True) <= among)
        for goal, places in (("top", 3), ("title", 1)):
            page.select_option("#goal", goal)
            expected = (ranks.isel(sim=agrees) <= places).mean("sim").to_series()
            assert abs(as_chances(shown(page)) - expected).max() < stated_error(page) < 0.08
    assert shown(page)["Ann"] == "no title"
    page.select_option("#goal", "top")
    assert (shown(page)["Ed"], shown(page)["Di"]) == ("qualified", "can't qualify")

    pick_winner(page, "Di", "Quarter-finals")  # which undoes Ed's semi-final too
    assert page.inner_text("#picked").startswith("2 set") and "can't be set" not in page.inner_text("#picked")
    page.reload()
    assert page.locator(".match [aria-pressed=true] span").all_text_contents() == ["Hal", "Di"]


def test_the_bracket_fits_a_phone_and_works_by_keyboard(visit, cup):
    page = visit(hp.forecast(cup, uncertain_chances(PLAYERS), sims=500), 390, {"color_scheme": "dark"})
    assert page.locator(".stage.shown .match").first.bounding_box()["y"] < 700
    assert page.locator(".stage.shown button span").all_inner_texts() == PLAYERS
    page.locator(".stage.shown button").first.press("Enter")
    assert page.inner_text("#picked").startswith("1 set")
    check_keyboard(page, most=15)
    check_structure(page)
    check_words(page)


def test_a_final_has_its_title_odds_though_both_have_qualified(visit):
    forecast = hp.forecast(event(FINAL, rules="world-cup"), uncertain_chances(["Ann", "Bob", "Cy", "Di"]), sims=5000)
    page = visit(forecast)
    assert page.inner_text(".kicker") == "Next: Final"
    assert page.locator("#odds .chance").all_inner_texts()[:2] == ["qualified"] * 2
    best = forecast.table["p_win"].max()
    assert page.locator("#odds .other").all_inner_texts() == [f"{best:.1%}", f"{1 - best:.1%}", "no title", "no title"]


@pytest.mark.long
def test_a_play_off_a_withdrawal_and_a_match_for_third_are_named(visit, cup):
    level = event(
        "1.1 Ann Di 1/2; 1.2 Di Ann 1/2; 1.1 Bob Cy 1-0; 1.2 Cy Bob 1/2", rules="world-cup", withdrawn=["Bob"]
    )
    page = visit(hp.forecast(level, uncertain_chances(level.players), sims=500), players="Ann")
    assert "Di (tie-breaks)" in page.inner_text(".followed:visible")
    pick_winner(page, "Ann", "Semi-finals")
    page.select_option("#goal", "title")
    assert shown(page)["Ann"] == "title won" and "withdrew" in page.locator(".stage").last.text_content()
    final = hp.forecast(event(FINAL, rules="world-cup"), uncertain_chances(level.players), sims=500)
    assert "Cy (Third place" in visit(final, players="Di").inner_text(".followed:visible")
