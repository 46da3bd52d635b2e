"""The record of what was published."""

import resource
import signal
from pathlib import Path

import pandas as pd
import pytest
from making import all_play_all
from pages import uncertain_chances

import halfpoint as hp
from halfpoint.publish.ledger import published_of

NAMES = ["=A1", 'B, "Bo"', "Cy", "Дина"]
RESULTS = ["1-0", "1/2", "0-1", "1/2", "1-0", "0-1", "1/2", "1-0"]
STORED = Path(__file__).with_name("ledger-1.csv")


@pytest.fixture(scope="module")
def event():
    return hp.load(all_play_all(NAMES, RESULTS, cycles=2).assign(event="Cup", date="2026-01-17"))


def publish(event, ledger, seed=0):
    forecast = hp.forecast(event, uncertain_chances(NAMES, 5, seed), sims=500)
    hp.save(forecast, ledger.with_name("odds.json"), ledger=ledger)
    return forecast


def title_odds(event, ledger):
    return (
        published_of(event, ledger)
        .odds.query("goal == 'title'")
        .pivot(index="after_round", columns="player", values="p")
    )


def test_each_forecast_is_added_and_the_last_word_before_a_round_counts(event, tmp_path):
    ledger, before, forecasts = tmp_path / "odds.csv", b"", []
    for seed, number in enumerate([0, 1, 1, 2, 1]):  # the last is a replay
        forecasts.append(publish(event.after_round(number), ledger, seed))
        assert ledger.read_bytes().startswith(before) and len(before) < len(before := ledger.read_bytes())
    assert title_odds(event, ledger).loc[1].to_dict() == pytest.approx(forecasts[2].table["p_win"].to_dict(), abs=1e-6)
    games = published_of(event, ledger).games.query("round == 2")
    assert games["p_draw"].tolist() == pytest.approx(forecasts[2].games["p_draw"][:2].tolist(), abs=1e-6)
    table = pd.read_csv(ledger)
    assert table["entry"].nunique() == 5 and set(table["version"]) == {1} and "'=A1" in set(table["player"])


def test_an_entry_cut_short_at_any_byte_is_passed_over_and_spoils_no_other(event, tmp_path):
    publish(event.after_round(0), ledger := tmp_path / "odds.csv")
    first = ledger.read_bytes()
    publish(event.after_round(1), ledger)
    whole = ledger.read_bytes()
    for length in [*range(len(first) + 1, len(whole) - 2, 97), whole.rindex("Д".encode()) + 1, len(whole) - 3]:
        ledger.write_bytes(whole[:length])
        publish(event.after_round(2), ledger)
        assert ledger.read_bytes().startswith(whole[:length]) and list(title_odds(event, ledger).index) == [0, 2]


def test_a_full_disk_leaves_it_as_it_was(event, tmp_path):
    for _ in range(8):
        publish(event.after_round(0), ledger := tmp_path / "odds.csv")
    before, limits = ledger.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    forecast = hp.forecast(event.after_round(1), uncertain_chances(NAMES, 5), sims=500)
    usual = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 200, limits[1]))
    try:
        with pytest.raises(hp.InputError, match="Can't add to the ledger"):
            hp.save(forecast, tmp_path / "odds.md", ledger=ledger)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, usual)
    assert ledger.read_bytes() == before


def test_what_is_no_ledger_is_left_alone_and_no_ledger_is_replaced(event, tmp_path, cli):
    forecast = publish(event.after_round(1), ledger := tmp_path / "odds.csv")
    (other := tmp_path / "games.csv").write_text("white,black,result\n")
    (later := tmp_path / "later.csv").write_bytes(ledger.read_bytes().replace(b"\n1,e", b"\n2,e"))
    before = [each.read_bytes() for each in (ledger, other, later)]
    for path, kept, why in (
        ("x.md", other, "not a ledger"),
        ("x.md", later, "version 2"),
        (ledger, None, "never rewritten"),
        (ledger, ledger, "it is the ledger"),
    ):
        with pytest.raises(hp.InputError, match=why):
            hp.save(forecast, tmp_path / path, ledger=kept)
    ran = cli("forecast", "candidates-2022", "--after-round", 9, "--if", "Ding beats Radjabov", "--ledger", ledger)
    assert "real odds only" in ran.err and [each.read_bytes() for each in (ledger, other, later)] == before


def test_another_years_event_is_not_this_ones_history(event, tmp_path):
    publish(event.after_round(0), ledger := tmp_path / "odds.csv")
    next_year = hp.load(all_play_all(NAMES, RESULTS, cycles=2).assign(event="Cup", date="2027-01-17"))
    assert published_of(next_year, ledger).odds.empty and len(published_of(event, ledger).odds) == 4


def test_a_ledger_of_version_1_opens(event):
    assert title_odds(event, STORED).loc[1, "=A1"] == float(STORED.read_text().split("'=A1,title,")[-1].split(",")[0])
    assert len(published_of(event, STORED).games) == 4


def test_a_page_shows_what_was_published_and_marks_what_was_not(event, tmp_path, visit):
    ledger = tmp_path / "odds.csv"
    said = [publish(event.after_round(number), ledger, number) for number in (1, 3)]
    now = hp.forecast(event, hp.fit("davidson", event, method="map"), sims=2000)
    page = visit(now, ledger=ledger)
    assert page.locator("#timeline thead th").all_text_contents() == ["Player", "Start*", "1", "2*", "3", "4"]
    row = page.locator("#timeline tbody tr", has_text="=A1").locator("td").all_text_contents()
    assert row[1] == f"{said[0].table.at['=A1', 'p_win']:.1%}"
    assert page.locator("#said summary").all_text_contents() == ["Round 4", "Round 3 *", "Round 2", "Round 1 *"]
    assert f"{said[0].games['p_draw'].iloc[0]:.0%}" in page.locator("#said details").nth(2).text_content()
    leader = now.table.index[0]
    change = round(100 * (now.table.at[leader, "p_win"] - said[1].table.at[leader, "p_win"]))
    assert page.locator("#odds .change").first.inner_text()[1:] == str(abs(change))


@pytest.mark.parametrize(
    ("was", "now", "cause"),
    [("2026-01-17", "17/01/2026", "17/01/2026"), ("2026-01-17", "46039", "46039"), ("0.279333", "28%", "not a number")],
)
def test_what_a_spreadsheet_has_changed_is_named(event, tmp_path, was, now, cause):
    (ledger := tmp_path / "odds.csv").write_text(STORED.read_text("utf-8").replace(was, now), "utf-8")
    with pytest.raises(hp.InputError, match=cause):
        published_of(event, ledger)


def test_the_printed_change_is_since_what_was_published(event, cli, tmp_path):
    event.games.iloc[:, :4].assign(event="Cup").to_csv(games := tmp_path / "games.csv", index=False)
    words = ["forecast", games, "--model", "base-rate", "--method", "map", "--sims", 200, "--json"]
    before, after = (cli(*words, "--after-round", n, "--ledger", tmp_path / "odds.csv").json["players"] for n in (1, 2))
    published = {player["name"]: player["p_win"] for player in before}
    assert {player["name"]: player["p_win_previous"] for player in after} == pytest.approx(published, abs=1e-6)
