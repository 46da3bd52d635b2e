"""An event's speed, and the priors and warnings that follow from it."""

import numpy as np
import pytest
from making import all_play_all, games, loaded

import halfpoint as hp
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.speeds import speed_of_clock
from halfpoint.models.building.event_defaults import with_event_defaults


@pytest.mark.parametrize(
    ("speed", "clocks"),
    [
        (
            "classical",
            [
                "5400+30",
                "40/7200:3600",
                "90+30",
                "120'/60 +, 60'/20m + 15'/end",
                "2h",
                "40/120:60",
                "01:30:00",
                "90",
                "G/90 d5",
                "45 min + 15 s",
            ],
        ),
        (
            "rapid",
            [
                "900+10",
                "15+10",
                "10+5",
                "600+1",
                "15 min. + 10 s. per move",
                "25'+10\"",
                "Rapid",
                "15+0",
                "25+3",
                "G/25 d5",
                "25+10s",
                "15|10",
                "900 sec + 10 sec",
            ],
        ),
        ("blitz", ["180+2", "3+2", "600", "3 | 2", "G/5 d0", "5 min + 5 sec", "10+0.1", "5'+3''"]),
        ("", ["?", "-", "", "moves/time, increment", "1/86400 or so"]),
    ],
)
def test_a_clock_gives_fides_speed(speed, clocks):
    assert {clock: speed_of_clock(clock) for clock in clocks} == dict.fromkeys(clocks, speed)


@pytest.mark.parametrize(
    ("tags", "options", "speed", "source"),
    [
        ({"Event": "City Blitz"}, {}, "blitz", "its name"),
        ({"Event": "City Blitz", "TimeControl": "900+10"}, {}, "rapid", "its TimeControl"),
        ({"TimeControl": "900+10"}, {"rules": {"speed": "blitz"}}, "blitz", "the rules"),
        ({}, {"rules": "world-blitz", "speed": "classical"}, "classical", "--speed"),
        ({}, {"rules": "world-rapid"}, "rapid", "the rules"),
        ({"Event": "Rapid & Blitz | Blitz"}, {}, "blitz", "its name"),
        ({"Event": "Standard Bank Blitz"}, {}, "blitz", "its name"),
        ({"Event": "Semilampo Roma"}, {}, "rapid", "its name"),
        ({"Event": "Blitzkrieg Memorial"}, {}, "classical", None),
        ({"TimeControl": "900+10"}, {"speed": "blitz"}, "blitz", "the games include 6 rapid"),
        ({"Event": "Grand Rapids Open"}, {}, "classical", None),
    ],
)
def test_the_first_that_says_decides(tmp_path, tags, options, speed, source):
    event = loaded(tmp_path, games(**tags), **options)
    said = [notice for notice in event.notices if notice.startswith("The speed")]
    assert (event.speed, event.after_round(1).speed, hp.standings(event).to_dict()["speed"]) == (speed,) * 3
    assert [source in notice for notice in said] == [True] * bool(source)


def test_a_play_offs_clock_is_not_the_events(tmp_path):
    playoff = [("TB", "Arden, Ann", "Brill, Bob", "1/2-1/2")] * 7
    assert loaded(tmp_path, games(TimeControl="5400+30") + games(playoff, TimeControl="180+2")).speed == "classical"


def masters(results, rating=2700, **options):
    rows = all_play_all([f"Master {letter * 3}" for letter in "ABCDEFGHIJKL"], results * 132, cycles=2)
    return hp.load(rows.assign(white_elo=rating, black_elo=rating), **options)


@pytest.mark.parametrize("model", ["davidson", "ordered"])
def test_each_speed_has_its_own_priors_and_the_users_win(model):
    draws = {
        speed: with_event_defaults(hp.models(model), masters([], speed=speed)).priors["draws"]
        for speed in ("rapid", "blitz")
    }
    assert hp.models(model).priors["draws"].values["mu"] > draws["rapid"].values["mu"] > draws["blitz"].values["mu"]
    own = hp.models(model).with_priors({"draws": hp.models(model).priors["draws"]})
    assert with_event_defaults(own, masters([], speed="blitz")).priors["draws"] == hp.models(model).priors["draws"]
    assert with_event_defaults(hp.models(model), masters(["1-0"])).priors == hp.models(model).priors, (
        "the model's file has the classical"
    )


def test_an_open_has_its_own_width_of_form():
    widths = [
        with_event_defaults(hp.models("davidson"), masters([], rating)).priors["form"].values["sigma"]
        for rating in (2700, 2100)
    ]
    classical = read_estimates().defaults["davidson"]["classical"]
    assert widths == [classical.form, classical.wide_form]


def test_too_few_draws_for_the_speed_get_a_warning():
    blitz_like = ["1-0", "0-1", "1-0", "1/2-1/2"]
    with pytest.warns(hp.FitWarning, match=r"25% of the games were drawn.*--speed blitz"):
        hp.fit("davidson", masters(blitz_like), method="map")
    for fit in (
        hp.fit("davidson", masters(blitz_like, speed="blitz"), method="map"),
        hp.fit("davidson", masters(blitz_like), method="map", priors={"draws": "Normal(0, 1)"}),
    ):
        assert fit.diagnostics["warnings"] == []


def test_the_curve_of_play_offs_and_careers_is_davidsons():
    rng, curve = np.random.default_rng(0), read_estimates().defaults["davidson"]["rapid"].curve
    rows = all_play_all("ABCDEFGH", []).assign(
        white_elo=rng.uniform(1200, 3000, 28), black_elo=rng.uniform(1200, 3000, 28)
    )
    fixed = {name: hp.Fixed(vars(curve).get(name, 0)) for name in hp.models("davidson").priors} | {
        "style": hp.Fixed(0.2)
    }
    by_model = hp.fit("davidson", rows, method="map", priors=fixed).predict(rows)[["p_white", "p_draw", "p_black"]]
    white, black = rows["white_elo"].to_numpy(), rows["black_elo"].to_numpy()
    assert pytest.approx(by_model.to_numpy(), abs=1e-6) == curve.chances(white - black, (white + black) / 2, 0.4).T


def test_a_small_number_counts_seconds_only_on_a_server():
    assert (speed_of_clock("60+0", online=True), speed_of_clock("60+0")) == ("blitz", "classical")


def test_a_fit_made_at_another_speed_says_so():
    classical, blitz = masters(["1-0", "1/2-1/2"]).after_round(1), masters([], speed="blitz")
    fit = hp.fit("davidson", classical, method="laplace")
    said = (hp.forecast(blitz, fit, sims=10).notices, hp.fit("davidson", blitz, method="map", priors=fit).notices)
    assert ["that of classical chess, but this event is blitz" in " ".join(each) for each in said] == [True, True]
    assert "but this event is" not in " ".join(hp.forecast(classical, fit, sims=10).notices)


def test_a_later_games_clock_does_not_set_the_speed():
    rows = all_play_all("ABCD", ["1-0"] * 6)
    read = hp.load(rows.assign(time_control=np.where(rows["round"] == 3, "180+2", "")))
    assert read.speed == "classical" and "a later game is blitz" in " ".join(read.notices)


@pytest.mark.parametrize(("speed", "ratings"), [("classical", [2700, 2600]), ("rapid", [2550, 2600])])
def test_a_fast_event_goes_by_rapid_ratings(tmp_path, speed, ratings):
    players = '[{name = "Ann", rating = 2700, rapid_rating = 2550}, {name = "Bob", rating = 2600}]'
    (tmp_path / "a.toml").write_text(f'format = "match"\nrounds = 2\nspeed = "{speed}"\nplayers = {players}')
    assert hp.load(tmp_path / "a.toml").games["white_rating"].tolist() == ratings
