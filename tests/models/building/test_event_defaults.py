"""A model says which of its priors follow the speed, the year, the kind and the careers."""

import inspect
import math

import pytest
from making import all_play_all

import halfpoint as hp
from halfpoint.data.careers.estimates import SHIPPED, estimates_in, read_estimates
from halfpoint.data.catalogue.editions import editions
from halfpoint.models.building.event_defaults import with_event_defaults
from halfpoint.models.building.model import priors_as_text
from halfpoint.models.building.registry import find
from halfpoint.tournament.what_if import assuming

BY_SPEED = read_estimates().defaults["davidson"]


@pytest.fixture(scope="module")
def blitz():
    return hp.load("candidates-2022", speed="blitz").after_round(3)


@pytest.mark.parametrize("name", ["davidson", "ordered"])
def test_a_copy_has_the_same_priors_under_any_name(tmp_path, blitz, name):
    source = inspect.getsource(inspect.getmodule(find(name).log_weights))
    (tmp_path / "mine.py").write_text(source.replace(f"def {name}(", "def mine("))
    copy, built_in = (
        priors_as_text(with_event_defaults(find(each), blitz)) for each in (f"{tmp_path}/mine.py:mine", name)
    )
    mean, width = read_estimates().defaults[name]["blitz"].shared["draws"]
    assert copy == built_in and copy["draws"] == f"Normal({mean}, {width})" and "style[Ding Liren]" in copy


def test_no_model_gets_them_by_its_name(blitz):
    @hp.model(draws=hp.Normal(1.68, 0.026))
    def davidson(games, draws):
        return 0, draws, 0

    assert with_event_defaults(davidson, blitz).priors == davidson.priors


def test_an_edited_prior_under_another_name_is_moved_and_stretched(blitz):
    @hp.model(tie=hp.Normal(1, 0.5), follows={"tie": "draws"})
    def mine(games, tie):
        return 0, tie, 0

    (usual, narrow), (fast, wide) = (BY_SPEED[speed].shared["draws"] for speed in ("classical", "blitz"))
    assert with_event_defaults(mine, club()).priors == mine.priors
    assert with_event_defaults(mine, blitz).priors["tie"].values == pytest.approx(
        {"mu": 1 + fast - usual, "sigma": 0.5 * wide / narrow}, rel=1e-5
    )
    assert str(with_event_defaults(mine.with_priors({"tie": "Normal(2, 1)"}), blitz).priors["tie"]) == "Normal(2, 1)"


@pytest.mark.parametrize(
    ("prior", "follows", "message"),
    [
        (hp.Normal(0, 1), ["draws"], "Unknown prior 'draws'"),
        (hp.Normal(0, 1), ["tie"], "Unknown estimate 'tie'"),
        (hp.Normal(0, 1), "tie", "must be a list"),
        (hp.HalfNormal(1), {"tie": "draws"}, "must be a Normal"),
        (hp.Normal(0, 1), {"tie": "style"}, 'dims="player"'),
    ],
)
def test_what_cant_follow_is_refused(prior, follows, message):
    with pytest.raises(hp.InputError, match=message):
        hp.model(tie=prior, follows=follows)(lambda games, tie: (0, tie, 0))


def test_a_parameter_may_still_be_called_follows():
    assert list(hp.model(follows=hp.Normal(0, 1))(lambda games, follows: (0, follows, 0)).priors) == ["follows"]


# Round numbers in place of the shipped shifts, so that the priors can be worked out by hand.
SHIFTED = estimates_in(
    SHIPPED.read_text().partition("# Shifts")[0]
    + """
    [davidson.classical.years]
    2021 = [0.1, 0, -0.3, 0, 0]
    2022 = [0, 0, -0.2, 0, 0]
    2023 = [0, 0, -0.1, 0, 0]
    [davidson.classical.kinds.candidates]
    draws = [-0.5, 0.3]
    style_carry = [-0.75, 0.2]
    """
)
USUAL_DRAWS, USUAL_WIDTH = BY_SPEED["classical"].shared["draws"]


def draws_at(event, model="davidson"):
    return with_event_defaults(hp.models(model), event, SHIFTED).priors["draws"].values


def club(played=6, **columns):
    rows = all_play_all(["Arden", "Brill", "Cole", "Dunn"], ["1-0"] * played)
    return hp.load(rows.assign(white_elo=2700, black_elo=2700, **columns))


@pytest.mark.parametrize(("year", "shift"), [(1950, -0.3), (2021, -0.3), (2022, -0.2), (2023, -0.1), (2026, -0.1)])
def test_the_priors_follow_the_year_and_past_the_archive_the_nearest(year, shift):
    assert draws_at(club(date=f"{year}-06-01")) == pytest.approx({"mu": USUAL_DRAWS + shift, "sigma": USUAL_WIDTH})


def test_with_no_date_only_an_unfinished_event_is_of_the_latest_year():
    assert draws_at(club(played=4))["mu"] == pytest.approx(USUAL_DRAWS - 0.1)
    assert draws_at(club())["mu"] == draws_at(club().after_round(1))["mu"] == USUAL_DRAWS


@pytest.mark.parametrize("options", [{}, {"rules": "default"}, {"careers": "none"}])
def test_the_kind_adds_to_the_year_in_every_part_of_a_known_event(options):
    event = hp.load("candidates-2022", **options)
    cut = event.after_round(3)
    white, black = cut.games.query("status == 'pending'")[["white", "black"]].iloc[0]
    supposed = assuming(cut, [f"{white} beats {black}"])
    for part in (event, cut, supposed, event.with_only(event.games.head(5))):
        assert draws_at(part)["mu"] == pytest.approx(USUAL_DRAWS - 0.2 - 0.5)
        assert draws_at(part)["sigma"] == pytest.approx(math.hypot(USUAL_WIDTH, 0.3), abs=5e-4)


def test_the_kind_says_how_much_of_a_careers_style_holds():
    event = hp.load("candidates-2022")
    priors = with_event_defaults(hp.models("davidson"), event, SHIFTED).by_label["style"]
    carry = BY_SPEED["classical"].style_carry - 0.75
    assert [entry.prior.values["mu"] for entry in priors] == pytest.approx(
        list(carry * event.careers["style"]), abs=6e-4
    )


def test_a_name_alone_gives_no_kind():
    assert draws_at(club(event="Candidates", date="2022-06-17"))["mu"] == pytest.approx(USUAL_DRAWS - 0.2)


def test_a_prior_of_the_users_is_not_shifted():
    mine = hp.models("davidson").with_priors({"draws": "Normal(2, 1)"})
    assert str(with_event_defaults(mine, hp.load("candidates-2022"), SHIFTED).priors["draws"]) == "Normal(2, 1)"


@pytest.mark.parametrize("name", ["davidson", "ordered"])
def test_the_shipped_shifts_have_every_year_and_every_kind_of_the_catalogue(name):
    shifts = read_estimates().defaults[name]["classical"].shifts
    assert list(shifts.years) == list(range(2000, max(shifts.years) + 1))
    assert set(shifts.kinds) == {edition.kind for edition in editions()} - {""}
    assert shifts.kinds["candidates"]["draws"][0] < -0.1
