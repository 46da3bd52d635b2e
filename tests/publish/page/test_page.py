"""A forecast's page in a browser, with names that would be markup or script if they were not kept as text."""

import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from live import as_pgn, during, records_of
from making import all_play_all, games, long_but_for, table
from pages import check_printing, check_words, pick, shown, uncertain_chances

import halfpoint as hp
from halfpoint.data.games import outcomes
from halfpoint.data.results import CHANCES
from halfpoint.publish.options import Publishing
from halfpoint.publish.page import follow, history
from halfpoint.publish.save import publish

NAMES = ["<b>A&B</b>", "</script><script>oops()", "a=1&follow=b#c", '"Q" %41', "Непомнящий, Ян", "<!--x", "G", "H"]
TITLE = "<i>Cup</i> $1$"


@pytest.fixture(scope="module")
def event():
    results = ["1-0", "1/2", "1/2", "0-1", "1/2"] * 4
    return hp.load(
        all_play_all(NAMES, results[:16]).assign(event=TITLE, date="2026-01-17", white_elo=2700, black_elo=2700),
        rules="tata-steel",
    )


@pytest.fixture(scope="module")
def fit(event):
    return hp.fit("davidson", event, method="laplace", draws=250)


@pytest.fixture(scope="module")
def forecast(event, fit):
    return hp.forecast(event, fit, sims=20_000)


@pytest.fixture(scope="module")
def file(forecast, tmp_path_factory):
    hp.save(forecast, path := tmp_path_factory.mktemp("page") / "odds.html")
    return path


def first_game(forecast, at=0):
    return "{white} - {black}".format_map(forecast.games.iloc[at])


def test_the_first_screen_has_the_event_the_round_the_time_and_the_change(visit, file, forecast):
    page = visit(file, 390)
    assert (page.inner_text("h1"), page.inner_text(".kicker")) == (TITLE, "After round 4")
    assert page.inner_text("time") == "15 January 2027, 08:00 UTC"
    assert page.locator("#odds .name").all_inner_texts() == list(forecast.table.index)
    change = round(100 * (forecast.table["p_win"] - forecast.table["p_win_previous"]).iloc[0])
    assert page.locator("#odds .change").first.inner_text() == f"{'▲' if change > 0 else '▼'}{abs(change)}"
    assert page.locator("#odds li").last.bounding_box()["y"] < 600


@pytest.mark.long
def test_a_link_a_reload_and_back_all_show_the_picks_and_their_odds(visit, file, forecast):
    page = visit(file)
    real = shown(page)
    pick(page, first_game(forecast), "b")
    pick(page, first_game(forecast, -1), "w")
    page.select_option("#followed", NAMES[2])
    page.click("nav >> text=The standings")
    picked, link = shown(page), page.url
    assert picked != real and link == page.locator("#link").evaluate("(link) => link.href")

    def go_back():
        page.goto("about:blank")
        page.evaluate("setTimeout(() => history.back())")

    can_go_back = page.context.browser.browser_type.name == "chromium"  # Playwright loses a page that Firefox restores
    for revisit in (page.reload, *[go_back] * can_go_back, lambda: (page.goto(file.as_uri()), page.goto(link))):
        revisit()
        page.wait_for_selector("#picks[aria-busy=false]")
        assert shown(page) == picked and page.locator("#picks :checked:not([value=''])").count() == 2
        assert page.locator(".followed:visible h3").first.inner_text().startswith(NAMES[2])
    page.click("#clear")
    assert shown(page) == real and "set=" not in page.url
    page.goto(f"{file.as_uri()}#set=g00000000w.<b>&follow=<b>")
    assert shown(page) == real and "2 in the link can't be set" in page.inner_text("#picked")


@pytest.mark.parametrize("width", long_but_for([320], [320, 580]))
def test_on_a_phone_the_odds_list_everyone_and_cover_no_focused_game(visit, file, width):
    page = visit(file, width)
    page.evaluate("document.querySelectorAll('#picks details').forEach((each) => (each.open = true))")
    page.locator("#picks summary").first.focus()
    for _ in range(10):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.type") == "radio":
            page.keyboard.press("ArrowLeft")
            game, strip = page.locator("fieldset:focus-within").bounding_box(), page.locator(".outcome").bounding_box()
            assert game["y"] >= 0 and game["y"] + game["height"] <= strip["y"] + 1
    assert page.locator(".outcome li:visible").count() == len(NAMES) and "8 set" in page.inner_text("#picked")


def test_a_crosstables_names_stay_beside_its_points(visit, file):
    page = visit(file, 320)
    page.locator("#table .scroll").evaluate("(table) => table.scrollTo(9999, 0)")
    row = page.locator("#table tbody tr").first.locator("> *")
    name, points, rank = (row.nth(at).bounding_box() for at in (1, 2, -1))
    assert (
        0 < name["x"] < points["x"] < rank["x"] < 320
        and page.locator("#table thead th").nth(2).inner_text() == "Points"
    )


@pytest.mark.long
def test_the_timeline_reads_out_by_pointer_touch_and_keyboard(visit, file, event):
    page = visit(file, 390, {"has_touch": True})
    rows = page.locator("#timeline tbody tr").evaluate_all(
        "(rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))"
    )

    def reads(step):
        names, texts = (page.locator(f"#readout {part}").all_text_contents() for part in (".name", "b"))
        return dict(zip(names, texts, strict=True)) == {row[0]: row[step + 1] for row in rows}

    chart = page.locator("#chart")
    width = chart.bounding_box()["width"]
    assert len(rows) == len(NAMES) and reads(4)
    chart.hover(position={"x": width / 2, "y": 50})
    assert reads(2)
    is_chromium = page.context.browser.browser_type.name == "chromium"  # the only one that can be sent a touch
    (chart.tap if is_chromium else chart.click)(position={"x": width * 0.75, "y": 50})
    assert reads(3)
    page.press("#moment", "Home")
    assert reads(0) and page.inner_text("#moment-name") == "At the start"
    expected = hp.forecast(event.after_round(2), hp.fit("davidson", event.after_round(2), method="laplace"))
    assert all(abs(float(row[3].strip("<%")) / 100 - expected.table["p_win"][row[0]]) < 0.025 for row in rows)


def test_said_against_happened_scores_as_a_backtest_does(visit, file, event):
    page = visit(file)
    page.click("#method summary")
    scores = np.array([row.split() for row in page.locator("#method tbody tr").all_inner_texts()], float)
    expected = hp.backtest(event).table.set_index("model")["log_loss"]
    assert scores[:, 1:3].mean(axis=0) == pytest.approx(expected[["davidson", "constant"]], abs=0.01)
    assert scores[-1, 3] == pytest.approx(4 * (scores[:, 2] - scores[:, 1]).sum(), abs=0.02)
    assert page.locator("#said tbody td", has_text="✓").count() == 16


def test_a_player_is_followed_from_their_own_side(visit, forecast):
    game = forecast.games.iloc[0]
    panel = visit(forecast, players=[game["black"]]).locator(".followed:visible")
    rows = [row.split("\t") for row in panel.locator("table").last.locator("tbody tr").all_inner_texts()]
    assert len(rows) == 7 and rows[4] == [game["white"], "5", "Black", "", *(f"{p:.0%}" for p in game[CHANCES][::-1])]
    assert all(
        words in panel.inner_text() for words in ("Rank", "Points", "Ending on", "Title from there", "Form", "Style")
    )


def test_an_assumed_game_is_marked_and_not_counted(visit, event, fit, forecast):
    game = forecast.games.iloc[0]
    page = visit(hp.forecast(event, fit, assume=f"{game['white']} beats {game['black']}", sims=2000))
    cells = (
        page.locator("#table tbody tr", has=page.get_by_text(game["white"], exact=True))
        .locator("> *")
        .all_inner_texts()
    )
    assert "[1]" in cells and float(cells[2]) == forecast.table.loc[game["white"], "points"]
    assert "has not happened" in page.inner_text(".caution") and page.inner_text(".kicker") == "After round 4"


@pytest.mark.long
def test_bars_survive_paper_and_high_contrast_and_dark_mode_is_dark(visit, file):
    page = visit(file, context={"forced_colors": "active"})
    bar = page.locator(".bar").first.evaluate("(bar) => [bar.offsetHeight, getComputedStyle(bar).borderTopColor]")
    assert bar[0] > 10 and bar[1] != page.evaluate("getComputedStyle(document.body).backgroundColor")
    page = visit(file, context={"color_scheme": "dark"})
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 28)"
    if text := check_printing(page):
        assert all(words in text for words in ("Rank", "Points", "Round 1", "Priors of davidson"))


@pytest.mark.long
def test_publishing_from_the_command_line(cli, visit, tmp_path):
    annotated = " ".join(f"{n // 2 + 1}{'...' if n % 2 else '.'} Nf3 {{ [%eval {n / 10}] }}" for n in range(40))
    (tmp_path / "live.pgn").write_bytes(as_pgn(during(records_of(games(moves=annotated)), 2, 21, boards=2)))
    asked = ["forecast", tmp_path / "live.pgn", "--format", "round-robin", "--method", "map", "--sims", 2000]
    page, compact, card = (tmp_path / name for name in ("odds.html", "small.html", "the card.png"))
    files = ["--out", page, "--embed", compact, "--out", card, "--plot", "share", "--out", tmp_path / "odds.md"]
    words = [
        "--title",
        '"Our" <odds>',
        "--credit",
        "<By> us",
        "--short-names",
        "--short",
        "Dunn=DD",
        "--player",
        "Cole",
    ]
    assert cli(*asked, *files, *words, "--url", "https://example.org/cup/odds.html").code == 0

    for each in (visit(compact, 320), whole := visit(page, 390)):
        assert each.inner_text("h1") == '"Our" <odds>' and "<By> us" in each.inner_text(".byline")
        assert sorted(each.locator("#odds .name").all_inner_texts()) == ["Arden", "Brill", "Cole", "DD"]
        assert each.locator("#boards li b").all_inner_texts() == ["+2.0"] * 2
        assert each.locator("#boards li").last.bounding_box()["y"] < 700
    assert whole.get_attribute("[property='og:image']", "content") == "https://example.org/cup/the%20card.png"
    assert whole.get_attribute("[property='og:title']", "content").startswith('"Our" <odds>: After round 1')
    assert whole.input_value("#followed") == "Cole, Cy" and "## Cole, Cy" in (tmp_path / "odds.md").read_text()
    assert compact.stat().st_size < 30_000
    for wrong, why in ((["--short", "Cole=Brill, Bob"], "two names"), (["--url", "javascript:x()"], "https://")):
        assert why in cli(*asked, *wrong).err


def test_an_open_page_follows_its_file_and_keeps_the_picks(visit, event, forecast, tmp_path):
    def write(forecast):
        publish(forecast, tmp_path / "live.html", None, Publishing(live=True))

    write(forecast)
    page = visit(tmp_path / "live.html")
    pick(page, first_game(forecast), "w")
    pick(page, first_game(forecast, -1), "b")
    game = page.locator("fieldset:focus-within").get_attribute("id")
    top = page.locator(f"#{game}").bounding_box()["y"]
    later = event.games.copy()
    later.loc[16, "result"] = "0-1"
    later = hp.load(later.drop(columns="status"), rules="tata-steel")
    write(
        replace(hp.forecast(later, uncertain_chances(NAMES), sims=100), made_at=forecast.made_at + timedelta(hours=1))
    )
    page.wait_for_selector("time:has-text('09:00')")
    page.wait_for_selector("#picks[aria-busy=false]")
    assert "1 set" in page.inner_text("#picked") and "1 in the link can't be set" in page.inner_text("#picked")
    assert page.locator(f"#{game}").bounding_box()["y"] == pytest.approx(top, abs=5) and page.evaluate("scrollY") > 200


@pytest.mark.long
def test_the_largest_usual_round_robin_is_under_a_megabyte_and_a_half(tmp_path):
    event = hp.load(all_play_all([f"Player {n}" for n in range(14)], ["1/2"] * 7, cycles=2), rules="candidates")
    hp.save(hp.forecast(event, uncertain_chances(event.players, draws=4000), sims=2000), tmp_path / "odds.html")
    assert (tmp_path / "odds.html").stat().st_size < 1_500_000


def test_a_play_off_and_a_decided_match_say_where_they_stand(visit):
    level = "1 A B 1/2; 2 B A 1/2"
    for text, texts, words in (
        (level, None, "First place goes to a play-off."),
        (f"{level}; playoff A B 1-0; playoff B A 1/2", ["title won", "no title"], "ended A 1½, B ½."),
        ("1 A B 1-0; 2 B A 0-1", ["title won", "no title"], "It is decided, with 1 game left unplayed."),
    ):
        rules = {"format": "match", "rounds": 2 if level in text else 3, "playoff": [{"games": 2}]}
        page = visit(hp.forecast(hp.load(table(text), rules=rules), uncertain_chances("AB"), sims=500))
        assert words in page.inner_text("#odds") and texts in (None, page.locator("#odds .chance").all_inner_texts())


def test_what_undermines_the_odds_is_on_the_first_screen(visit, event, fit, forecast):
    game = forecast.games.iloc[0]
    by_hand = {f"{game['white']}-{game['black']}": (0, 0.3, 0.7)}
    page = visit(hp.forecast(event.after_round(3), fit, chances=by_hand, sims=500), compact=True)
    assert [
        "by hand" in (cautions := page.locator(".caution").all_inner_texts())[0],
        "not fitted to just these" in cautions[1],
    ] == [True] * 2


def test_a_links_preview_and_its_image_say_what_is_set_by_hand(visit, event, fit, forecast):
    game = forecast.games.iloc[0]
    by_hand = hp.forecast(event, fit, chances={(game["white"], game["black"]): (0, 0.3, 0.7)}, sims=500)
    for found, is_said in ((by_hand, True), (forecast, False)):
        preview = visit(found, compact=True).get_attribute("[property='og:description']", "content")
        card = " ".join(text.get_text() for text in found.plot_share().texts).replace("\n", " ")
        assert ["set by hand" in each for each in (preview, card)] == [is_said] * 2


@pytest.mark.long
def test_the_page_says_what_is_not_paired_yet(visit):
    games = table("1 A D 1-0; 1 B C 1/2; 2 D C 1/2; 2 A B 1-0")
    round_robin = visit(hp.forecast(hp.load(games, format="round-robin"), uncertain_chances("ABCD"), sims=500))
    assert "No pairings were given after round 2" in round_robin.inner_text("#set")
    swiss = visit(hp.forecast(hp.load(games, format="swiss", rounds=3), uncertain_chances("ABCD"), sims=500))
    assert "until the next round is paired" in swiss.inner_text("#set")


@pytest.mark.long
def test_a_timelines_own_page_gives_each_rounds_values(visit, event):
    timeline = hp.timeline(event.after_round(2), "candidates", method="map", sims=500)
    page = visit(timeline)
    page.focus("#moment")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#moment-name") == "After round 1"
    assert page.inner_text("#readout b") == f"{timeline.odds[1].max():.1%}"


def test_a_shared_link_opens_on_its_picks_and_says_what_they_are(visit, file, forecast):
    page = visit(file, 390)
    pick(page, first_game(forecast, -1), "w")
    link, page = page.url, visit(file, 390)
    page.goto("about:blank")
    page.goto(link)
    assert 0 <= page.locator("#what-if").bounding_box()["y"] < 50 and "what-if" in page.inner_text("#what-if")
    page.click("#real-odds")
    assert page.locator("#what-if").is_hidden()


def test_a_round_that_has_only_begun_shows_the_change_over_the_last_one(visit, tmp_path):
    moves = " ".join(f"{n + 1}. Nf3 Nf6" for n in range(30))
    (tmp_path / "live.pgn").write_bytes(as_pgn(during(records_of(games(moves=moves)), 3, 5, boards=2)))
    event = hp.load(tmp_path / "live.pgn", format="round-robin")
    forecast, last_night = hp.forecast(event, "davidson"), hp.forecast(event.after_round(2), "davidson")
    page, leader = visit(forecast, compact=True), last_night.table.iloc[0]
    assert forecast.round_begun == 3 and "since before round 2" in page.inner_text("#odds")
    change = page.locator("#odds .change").first.inner_text().replace("▲", "").replace("▼", "-")
    assert float(change) == pytest.approx(100 * (leader["p_win"] - leader["p_win_previous"]), abs=2.5)


def test_what_we_said_is_counted_as_it_happened(visit, file, event):
    page = visit(file)
    eves = [
        hp.forecast(each := event.after_round(at), hp.fit("davidson", each, method="laplace"), sims=10)
        for at in range(4)
    ]
    games = pd.concat([eve.games.head(4) for eve in eves]).assign(outcome=outcomes(event.games.head(16)))
    counts = [
        re.search(r"\((\d+) of (\d+)\)", line).groups()
        for line in page.locator("#said li", has_text="for a draw").all_inner_texts()
    ]
    by_tenth = (
        (games["outcome"] == 1).groupby((10 * games["p_draw"]).astype(int)).agg(["sum", "size"]).query("size >= 5")
    )
    assert counts and np.array(counts, int).tolist() == by_tenth.to_numpy()[::-1].tolist()
    upset = page.locator("#said li", has_text="We gave that").first.inner_text()
    least = games[CHANCES].to_numpy()[np.arange(16), games["outcome"]].min()
    assert float(re.search(r"(\d+)%\.$", upset)[1]) == pytest.approx(100 * least, abs=2)
    check_words(page)


def test_a_match_opens_on_its_score_its_games_and_the_chance_of_tie_breaks(visit):
    event = hp.load(
        table("1 A B 1-0; 2 B A 1/2; 3 A B 1/2"), rules={"format": "match", "rounds": 4, "playoff": [{"games": 2}]}
    )
    forecast = hp.forecast(event, uncertain_chances("AB"), sims=20_000)
    page = visit(forecast, 320, {"color_scheme": "dark"})
    assert page.inner_text(".score b") == "2 – 1" and page.locator(".strip span").all_inner_texts() == [*"10½½½½··"]
    stated = float(re.search(r"tie-breaks: ([\d.]+)%", page.inner_text(".tiebreaks"))[1])
    assert stated == pytest.approx(100 * forecast.games["p_white"].iloc[0], abs=1.5)  # B has White, and must win
    assert page.locator("#odds li").last.bounding_box()["y"] < 600


@pytest.mark.long
def test_the_pages_of_a_fit_and_of_a_sweep_name_their_parameters_in_words(visit, event, fit):
    sweep = hp.sensitivity(event, vary={"white_edge": ["Normal(30, 5)", "Normal(30, 50)"]}, methods="map", sims=500)
    assert sweep.plot_widths().get_xlabel() == "Width of the prior of White's advantage"
    assert "Elo points" in fit.plot_posterior(parameter="form").get_xlabel().replace("\n", " ")
    for result in (sweep, fit):
        text = visit(result).inner_text("body")
        assert "White's advantage" in text and "--json" not in text and "Record:" not in text


def test_past_a_large_fields_leaders_a_player_has_only_where_they_stand(forecast, tmp_path, monkeypatch):
    monkeypatch.setattr(history, "MOST_IN_DETAIL", 3)
    monkeypatch.setattr(follow, "MOST_IN_FULL", 2)
    hp.save(forecast, tmp_path / "odds.html")
    text = (tmp_path / "odds.html").read_text()
    assert (text.count("Their games"), text.count("<dt>Rank</dt>")) == (3, len(NAMES))
    assert "Round by round, for the leading 3" in text
