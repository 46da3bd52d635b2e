"""What if, what matters, the timeline, and --watch."""

import json

import numpy as np
import pytest
from making import all_play_all, event, table

import halfpoint as hp
from halfpoint.publish.watch import loop
from halfpoint.tournament.what_if import assuming

ROUND_10 = ["Ding beats Rapport", "Caruana loses to Duda", "Nepo draws Radjabov", "naka beats firo"]


def agree(first, second, column="p_win"):
    error = np.hypot(first[f"{column}_se"], second[f"{column}_se"])
    return (abs(first[column] - second[column]) <= 4.5 * error + 1e-4).all()


@pytest.mark.parametrize(("count", "update"), [(1, "reweighted"), (4, None)])
def test_assuming_results_is_entering_them(round_9, round_9_fit, count, update):
    games = hp.load("candidates-2022").after_round(10).games
    games.loc[36 + count : 39, "result"] = "*"
    real = hp.forecast(hp.load(games, rules="candidates"), "candidates")
    supposed = hp.forecast(round_9, round_9_fit, assume=ROUND_10[:count])
    assert agree(supposed.table, real.table)
    assert agree(supposed.table, real.table, "expected_points")
    assert (
        supposed.table["p_win_before"]
        .sort_index()
        .equals(hp.forecast(round_9, round_9_fit).table["p_win"].sort_index())
    )
    assert update in (None, supposed.about["what_if"]["update"])


def test_unlikely_results_bring_a_refit(round_9):
    fit = hp.fit("candidates", round_9, method="metropolis", priors={"strength": "Normal(0, 2)"})
    upsets = [f"{name} beats Nepo" for name in ("Duda", "Rapport", "Firouzja")]
    assert hp.forecast(round_9, fit, assume=upsets, sims=100).about["what_if"]["update"] == "refitted"


def test_an_assumption_takes_the_next_game_and_makes_nobody_withdraw():
    early = hp.load(hp.load("candidates-2022").games.head(12), format="double-round-robin")
    games = (
        assuming(early, ["Duda beats Nepo", "Duda draws Nepo"])
        .games.query("status == 'played'")
        .tail(2)
        .sort_values("round")
    )
    assert (games["result"].tolist(), games["white"].iloc[0]) == (["0-1", "1/2-1/2"], "Ian Nepomniachtchi")
    undrawn = assuming(event("1 A B 1-0; 1 C D 1-0", format="round-robin"), ["A beats C with Black"])
    assert undrawn.games.query("status == 'played'").iloc[-1][["white", "result"]].tolist() == ["C", "0-1"]


def test_assumed_colours_take_each_players_rating_with_them():
    games = table("1 A B 1-0; 1 C D 1-0").assign(white_elo=[2500, 2450], black_elo=[2400, 2300])
    assumed = assuming(hp.load(games, format="round-robin"), ["A beats C with Black"]).games.query("status == 'played'")
    assert assumed.iloc[-1][["white", "white_rating", "black", "black_rating"]].tolist() == ["C", 2450, "A", 2500]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Carlsen beats Nepo", "Unknown player"),
        ("Ra beats Nepo", "any of"),
        ("Caruana beats Nepo", "no such game"),
        ("Ding wins", "A beats B"),
    ],
)
def test_a_bad_assumption_is_explained(cli, text, cause):
    ran = cli("forecast", "candidates-2022", "--after-round", 9, "--if", text)
    assert (ran.code, cause in ran.err) == (2, True)


def test_what_matters_agrees_with_what_if(round_9, round_9_fit):
    forecast = hp.forecast(round_9, round_9_fit, top=2)
    stakes = forecast.stakes.set_index("player").query("white == 'Ian Nepomniachtchi' and outcome == 'black'")
    assert agree(stakes, hp.forecast(round_9, round_9_fit, assume="Radjabov beats Nepo").table.loc[stakes.index])
    assert forecast.stakes["white"].iloc[0] == "Ian Nepomniachtchi"
    assert forecast.rooting("Caruana")["root_for"].tolist()[:2] == ["black", "black"]

    odds = forecast.table
    assert (forecast.title_given_points * forecast.final_points).sum(axis=1).to_numpy() == pytest.approx(odds["p_win"])
    assert (odds["p_win"].sum(), odds["p_top"].sum(), forecast.winning_score.sum()) == pytest.approx((1, 2, 1))
    assert forecast.p_playoff == pytest.approx(1 - odds["p_outright"].sum())


def test_renaming_or_reordering_the_players_changes_nothing(round_9, round_9_fit):
    games = round_9.games.iloc[::-1]
    renamed = games.assign(**{side: games[side].str[::-1] for side in ("white", "black")})
    other = hp.forecast(hp.load(renamed, rules="candidates"), "candidates").table.rename(lambda name: name[::-1])
    original = hp.forecast(round_9, round_9_fit).table
    assert agree(original, other.loc[original.index])


def test_eliminated_prints_differently_from_unlikely(cli):
    lines = cli(
        "forecast", "candidates-2022", "--after-round", 11, "--method", "map", "--sims", 200, "--player", "ding"
    ).out
    rows = {line.split("  ")[0]: line for line in reversed(lines.splitlines())}
    assert "eliminated" in rows["Richard Rapport"]
    assert "<2%" in rows["Teimour Radjabov"]
    assert "One way to finish first" in lines


def test_each_point_of_the_timeline_is_that_days_forecast(cli):
    options = ("--method", "laplace", "--sims", 2000, "--json")
    rows = cli("timeline", "candidates-2022", "--after-round", 3, *options).json["rows"]
    day = cli("forecast", "candidates-2022", "--after-round", 2, *options).json["players"]
    assert {row["after_round"] for row in rows} == {0, 1, 2, 3}
    assert {row["player"]: row["p_win"] for row in rows if row["after_round"] == 2} == {
        p["name"]: p["p_win"] for p in day
    }


@pytest.mark.parametrize("over_http", [False, True])
def test_watch_publishes_only_whole_changed_results(cli, tmp_path, monkeypatch, server, over_http):
    first, second = (all_play_all("ABCD", ["1-0"] * count).to_csv(index=False).encode() for count in (2, 3))
    states, seen = (
        iter([first + b"\n", b"".join(second.splitlines(keepends=True)[:4]), None, b"\0\0", second, second]),
        [],
    )
    file, out = tmp_path / "games.csv", tmp_path / "odds.json"

    def put(content):
        server.pages["/games.csv"] = [(500, {}, b"")] if content is None else content
        file.unlink() if content is None else file.write_bytes(content)

    def sleep(seconds):
        seen.append(len(json.loads(out.read_text())["games"]))
        if (state := next(states, "stop")) == "stop":
            raise KeyboardInterrupt
        put(state)

    put(first)
    monkeypatch.setattr(loop, "sleep", sleep)
    source = f"{server.url}/games.csv" if over_http else file
    ran = cli("forecast", source, "--watch", "--method", "map", "--sims", 100, "--json", "--out", out)
    assert (ran.code, seen, len(ran.out.splitlines())) == (0, [4, 4, 4, 4, 4, 3, 3], 2)
    assert "half-written" in ran.err


def test_a_remote_address_is_not_asked_too_often():
    assert loop.interval_for(["https://example.org/a.pgn"], None) == 60
    with pytest.raises(hp.InputError, match="15 seconds"):
        loop.interval_for(["https://example.org/a.pgn"], 1)


def test_a_timeline_ends_with_the_play_offs_winner():
    read = event("1 A B 1/2; 2 B A 1/2; 3.1 A B 0-1; 3.2 B A 1/2", rounds=2)
    assert hp.timeline(read, "base-rate", method="laplace", sims=100).odds[2].to_dict() == {"B": 1, "A": 0}
