"""A model says which of its priors follow the speed and the careers."""

import inspect

import pytest

import halfpoint as hp
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.models.building.event_defaults import with_event_defaults
from halfpoint.models.building.model import priors_as_text
from halfpoint.models.building.registry import find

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
    assert with_event_defaults(mine, hp.load("candidates-2022")).priors == mine.priors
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
