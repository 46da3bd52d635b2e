"""The models that are `davidson` with something added, against their own formulas."""

import pytest

import halfpoint as hp
from halfpoint.data.results import CHANCES


@pytest.mark.parametrize(("model", "added"), [("rivals", "trouble"), ("curve", "bend")])
def test_with_its_addition_held_at_nothing_it_is_davidson(round_9, model, added):
    plain = hp.fit("davidson", round_9, method="map")
    extended = hp.fit(model, round_9, method="map", priors={added: "Normal(0, 1e-6)"})
    assert extended.predict(round_9)[CHANCES].to_numpy() == pytest.approx(plain.predict(round_9)[CHANCES], abs=1e-3)


def test_the_default_priors_of_a_decisive_event_are_not_taken_for_rapid_ones(round_9):
    forecast = hp.forecast(round_9, hp.fit("davidson", round_9, method="map"), sims=100)
    assert [notice for notice in forecast.notices if notice.kind == "speed"] == []


def test_a_command_that_takes_one_model_refuses_two(cli):
    assert "takes one --model" in cli("fit", "candidates-2022", "--model", "rivals", "--model=curve").err
