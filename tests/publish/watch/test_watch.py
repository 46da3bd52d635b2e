"""--watch, against a local server that replays a round as Lichess would broadcast it."""

import _thread
import json
import threading

import pandas as pd
import pytest
from live import broadcasting, during, records_of
from making import GAMES, all_play_all, game, games

import halfpoint as hp
from halfpoint.cli.output import Output
from halfpoint.data.sources import broadcast, following
from halfpoint.data.sources.addresses import broadcast_of
from halfpoint.data.sources.lichess import games_in
from halfpoint.inference import runner
from halfpoint.publish.watch import loop

STREAM = "/api/stream/broadcast/tour/TourTour.pgn"
ANNOTATED = " ".join(f"{n // 2 + 1}{'...' if n % 2 else '.'} Nf3 {{ [%eval {n / 10}] }}" for n in range(40))
SIMULATED = records_of(games(moves=ANNOTATED))


@pytest.fixture
def watched(cli, monkeypatch):
    """Runs --watch, takes each step after the next forecast, and stops after the last."""
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    show = Output.show

    def run(address, steps, *options):
        steps = iter(steps)

        def show_and_step(*arguments, **more):
            show(*arguments, **more)
            next(steps, stop)()

        def stop():
            raise KeyboardInterrupt

        monkeypatch.setattr(Output, "show", show_and_step)
        (alarm := threading.Timer(60, _thread.interrupt_main)).start()
        ran = cli("forecast", address, "--watch", "--json", *options)
        alarm.cancel()
        assert ran.code == 0, ran.err
        return [json.loads(line) for line in ran.out.splitlines()], ran.err

    return run


def odds(forecast):
    return pd.Series({player["name"]: player["p_win"] for player in forecast["players"]}).sort_index()


@pytest.mark.long
def test_a_real_round_runs_from_one_forecast_to_the_next(shared, watched, monkeypatch, tmp_path):
    file = shared / "wild/lichess_candidates_2022.pgn"
    records, fitted, run = records_of(file.read_text()), [], runner.run
    before, after = (
        hp.forecast(hp.load(file, rules="candidates").after_round(number)).table["p_win"] for number in (8, 9)
    )
    monkeypatch.setattr(
        runner,
        "run",
        lambda model, event, *more, **options: (
            fitted.append((model.name, event.counts["played"])) or run(model, event, *more, **options)
        ),
    )

    # One board changes at a time, so that each step brings one forecast. Caruana - Nepomniachtchi is the third.
    states = [during(records, 9, 0)]
    for plies, boards in ((1, [2]), (30, [2]), (80, [0, 1, 2, 3]), (999, [2, 0, 1, 3])):
        for board in boards:
            states.append([*states[-1][: 32 + board], during(records, 9, plies)[32 + board], *states[-1][33 + board :]])
    states = [state for earlier, state in zip([None, *states], states, strict=False) if state != earlier]
    with broadcasting(states[0]) as server:
        steps = [lambda state=state: server.show(state) for state in states[1:]]
        forecasts, _ = watched(server.address, steps, "--rules", "candidates", "--day", tmp_path / "day.csv")

    first, second, *_, last = map(odds, forecasts)
    assert len(forecasts) == len(states)
    assert max(abs(first - before).max(), abs(second - before).max(), abs(last - after).max()) < 0.008
    assert abs(odds(forecasts[2]) - before).max() > 0.012
    assert [count for name, count in fitted if name == "davidson"] == [32, 33, 34, 35, 36]
    assert [path for path, _ in server.requests].count(STREAM) == 1
    assert pd.read_csv(tmp_path / "day.csv")["made_at"].nunique() == len(states)


QUICK = ("--model", "base-rate", "--method", "laplace", "--sims", 500, "--interval", 0.05)
SINGLE = (*QUICK, "--format", "round-robin")


@pytest.mark.long
@pytest.mark.parametrize("refusal", [404, 500])
def test_with_no_stream_the_current_round_is_polled(watched, refusal):
    with broadcasting(during(SIMULATED, 3, 2, boards=2), boards=2) as server:
        server.pages[STREAM] = [(refusal, {}, b"")]
        forecasts, said = watched(server.address, [lambda: server.show(during(SIMULATED, 3, 30, boards=2))], *SINGLE)
    assert [each["games"][0]["eval"] for each in forecasts] == [0.1, 2.9]
    assert said.count("Polling every") == 1
    paths = [path for path, _ in server.requests]
    assert paths.count("/api/broadcast/round/RoundRnd.pgn") > paths.count("/api/broadcast/TourTour.pgn")


def test_a_stream_is_opened_again_and_half_a_game_is_ignored(watched, monkeypatch):
    def drop():
        server.stream.put(SIMULATED[5][:-40].encode())
        server.stream.put(None)
        server.stream.put(f"{SIMULATED[4]}\n\n\n".encode())

    with broadcasting(during(SIMULATED, 3, 2, boards=2), boards=2) as server:
        monkeypatch.setattr(following.Follower, "_poll_behind", lambda follower: None)
        forecasts, _ = watched(server.address, [drop], *SINGLE)
    assert [[game["eval"] for game in each["games"]] for each in forecasts] == [[0.1, 0.1], [0.1]]


@pytest.mark.parametrize(("status", "expected"), [(500, [5, 10, 20, 40]), (429, [60, 60, 60, 60, 80])])
def test_each_failure_brings_a_longer_pause(monkeypatch, status, expected):
    pauses, done = [], threading.Event()

    class Patience(threading.Event):
        def wait(self, seconds):
            pauses.extend([seconds] * bool(seconds))
            if len(pauses) == len(expected):
                self.set()
                done.set()

    with broadcasting(SIMULATED) as server:
        server.pages[STREAM] = [(status, {}, b"")]
        follower = following.Follower(broadcast_of(server.address), 60, threading.Event(), lambda text: None)
        monkeypatch.setattr(follower, "_stopped", Patience())
        monkeypatch.setattr(follower, "_poll_behind", lambda: None)
        follower.start()
        assert done.wait(30)
    assert pauses == pytest.approx(expected, abs=1)


def test_the_days_odds_survive_a_restart_and_a_torn_line(watched, tmp_path):
    file, day = tmp_path / "live.pgn", tmp_path / "day.csv"

    def put(plies):
        file.write_text("\n\n".join(during(SIMULATED, 3, plies, boards=2)).replace("Cole, Cy", "=Cole"))

    put(0)
    watched(tmp_path, [lambda: put(10)], *SINGLE, "--day", day)
    day.write_bytes(day.read_bytes() + b"2026-01-0")
    watched(tmp_path, [lambda: put(30)], *SINGLE, "--day", day, "--out", tmp_path / "day.png", "--plot", "day")
    kept = pd.read_csv(day)
    assert (kept.groupby("made_at")["round"].first().tolist(), "'=Cole" in set(kept["player"])) == ([2, 3, 3, 3], True)
    assert (tmp_path / "day.png").stat().st_size > 10_000


def test_a_file_that_is_not_the_days_is_left_alone(cli, tmp_path):
    (tmp_path / "games.pgn").write_text(games(GAMES[:4]) + game(*GAMES[4][:3], "*"))
    (tmp_path / "mine.csv").write_text("a,b\n1,2")
    ran = cli("forecast", tmp_path / "games.pgn", "--watch", "--day", tmp_path / "mine.csv")
    assert (ran.code, (tmp_path / "mine.csv").read_text()) == (2, "a,b\n1,2")


@pytest.mark.parametrize("option", [("--chances", "Ann-Bob=0.9,0.1,0"), ("--if", "Ann beats Bob")])
def test_what_is_said_of_a_game_lapses_with_it(watched, tmp_path, option):
    file, rows = tmp_path / "match.csv", "round,white,black,result\n1,Ann,Bob,{}\n2,Bob,Ann,*\n"
    file.write_text(rows.format("*"))
    (_, after), said = watched(file, [lambda: file.write_text(rows.format("0-1"))], *QUICK, *option)
    assert "That game has ended" in said
    assert ("what_if" in after, [game["by_hand"] for game in after["games"]]) == (False, [False])


def test_a_what_if_about_an_armageddon_outlasts_the_draw_before_it(watched, tmp_path):
    file, rows = tmp_path / "a.csv", "round,white,black,result\n1,Ann,Bob,{}\n2,Bob,Cy,*\n3,Cy,Ann,*\n"
    file.write_text(rows.format("*"))
    steps = [lambda text=text: file.write_text(rows.format(text)) for text in ("1/2", "1/2\n1 armageddon,Ann,Bob,1-0")]
    forecasts, _ = watched(file, steps, *QUICK, "--rules", "norway-chess", "--if", "Bob beats Ann in armageddon")
    assert ["what_if" in each for each in forecasts] == [True, True, False]


def test_an_armageddon_listed_with_the_draw_before_it_is_no_torn_game(watched, tmp_path):
    file, before = tmp_path / "a.pgn", game(1, "Cy", "Di", "*", "1. d4")
    file.write_text(before + game(1, "Ann", "Bob", "*", ANNOTATED))
    drawn = before + game(1, "Ann", "Bob", "1/2-1/2", ANNOTATED) + game("1 armageddon", "Ann", "Bob", "*", "1. c4")
    forecasts, _ = watched(
        file, [lambda: file.write_text(drawn)], *QUICK, "--rules=norway-chess", "--format=round-robin"
    )
    assert [len(each["games"]) for each in forecasts] == [6, 5]


def test_the_day_follows_a_new_spelling_but_takes_no_other_event(watched, cli, tmp_path):
    file, day = tmp_path / "live.pgn", tmp_path / "day.csv"
    text = "\n\n".join(during(SIMULATED, 3, 10, boards=2))
    file.write_text(text)
    respell = [lambda: file.write_text(text.replace("Cole, Cy", "Cy Cole"))]
    watched(file, respell, *SINGLE, "--day", day, "--out", tmp_path / "day.svg", "--plot", "day")
    assert (tmp_path / "day.svg").read_text().count("Cole") == 1

    kept = day.read_bytes()
    file.write_text(text.replace("Arden, Ann", "Eck, Ed").replace("Brill, Bob", "Fay, Flo"))
    ran = cli("forecast", file, "--watch", *SINGLE, "--day", day)
    assert (ran.code, "other players" in ran.err, day.read_bytes()) == (2, True, kept)


def points(forecast):
    return {player["name"][:3]: player["points"] for player in forecast["players"]}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(loop, "SETTLING", 0.1)
    monkeypatch.setattr(loop, "FOR_FILES", 0.05)
    monkeypatch.setattr(following, "LEAST_TO_A_WHOLE", 0)
    monkeypatch.setattr(following, "SECONDS_A_GAME", 0)


TWO_ROUNDS = records_of(games(GAMES[:4]))
CHANGES = {
    "a wrong game is removed": TWO_ROUNDS[:3],
    "an old game is removed": TWO_ROUNDS[1:],
    "an old result is corrected": records_of(game(*GAMES[0][:3], "0-1")) + TWO_ROUNDS[1:],
    "a result comes": TWO_ROUNDS + records_of(game(*GAMES[4])),
}


@pytest.mark.parametrize("change", CHANGES)
def test_behind_a_silent_stream_an_update_is_a_fresh_forecast(watched, impatient, change):
    def change_without_a_word():
        server.shown = []
        server.show(CHANGES[change])

    with broadcasting(TWO_ROUNDS, boards=2) as server:
        (before, after), _ = watched(server.address, [change_without_a_word], *SINGLE)
        event = hp.load(server.address, format="round-robin")
    fresh = hp.forecast(event, hp.fit("base-rate", event, method="laplace"), sims=500).to_dict()
    assert points(before) != points(after) == points(fresh)
    assert odds(after).equals(odds(fresh))


@pytest.mark.parametrize("before", [" ", "\n \n ", game(*GAMES[3], "1. e4 { a sad face :-{ } e5 ; and { this\n2. d4")])
def test_keep_alives_and_odd_comments_lose_no_game_of_a_stream(before):
    sent = before + game(*GAMES[4])
    assert [text for _, text in games_in(sent.split("\n"), only_whole=True)][-1] == game(*GAMES[4]).strip()


def test_extra_points_and_a_teams_withdrawal_bring_a_new_forecast(watched, tmp_path):
    file, rows = tmp_path / "match.csv", "round,white,black,result,black_extra_points\n1,Ann,Bob,1-0,{}\n"
    file.write_text(rows.format(0))
    forecasts, _ = watched(file, [lambda: file.write_text(rows.format(2))], *QUICK, "--rounds", 4)
    assert [points(each)["Bob"] for each in forecasts] == [0, 2]

    file, text = tmp_path / "league.toml", 'rules = "league"\n[squads]\nAvon = ["A"]\nBrook = ["B"]\nCliff = ["C"]\n'
    file.write_text(text)
    forecasts, _ = watched(file, [lambda: file.write_text(f'withdrawn = ["Avon"]\n{text}')], *QUICK)
    assert [sum(team["p_win"] for team in each["teams"] if team["name"] == "Avon") > 0 for each in forecasts] == [1, 0]


def test_the_length_is_asked_for_at_the_start_and_never_again(watched, cli, tmp_path):
    file = tmp_path / "games.csv"

    def put(results):
        all_play_all("ABCD", ["1-0"] * results).to_csv(file, index=False)

    put(2)
    forecasts, _ = watched(file, [lambda: put(4), lambda: put(6)], *QUICK)
    assert [each["basis"][1] for each in forecasts] == [{"fact": "rounds", "value": 3, "source": "file"}] * 3
    ran = cli("forecast", file, "--watch", *QUICK)
    assert (ran.code, ran.out, "--format double-round-robin" in ran.err) == (2, "", True)


@pytest.mark.parametrize(
    ("names", "rounds", "events"),
    [(("Group I", "Group II"), 1, 2), (("Masters I", "Masters II"), 2, 2), (("Open I", "Open II"), 1, 1)],
)
def test_roman_numerals_count_sections_as_well_as_the_parts_of_a_swiss(names, rounds, events):
    def part(name, players):
        rows = all_play_all(players, ["1-0"] * 6).head(2 * rounds).itertuples(index=False)
        return broadcast.Part(name, f"Harbour | {name}", dict(games_in(games(list(rows)).split("\n"))))

    assert len(broadcast._events_among(list(map(part, names, ("ABCD", "EFGH"))))) == events  # noqa: SLF001
