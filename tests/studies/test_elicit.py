import numpy as np
import pytest
from making import all_play_all
from scipy import stats
from scipy.special import softmax

import halfpoint as hp
from halfpoint.models.priors.text import parse
from halfpoint.studies.elicit.statements import FORMS, read_statements

ASKED = [[0.45, 0.70], [0.52, 0.58], [0.55, 0.70]]


@pytest.mark.long
def test_elicited_priors_reproduce_their_statements_in_check(cli, tmp_path):
    said = [word for form in FORMS for word in ("--say", form)]
    found = cli("elicit", "candidates-2022", *said, "--out", tmp_path / "priors.toml", "--json").json
    assert ([row["met"] for row in found["rows"]], found["warnings"]) == ([True] * 3, [])
    assert len(found["priors"]) <= 5

    rows = cli("check", "candidates-2022", "--priors", tmp_path / "priors.toml", "--method", "map", "--json").json[
        "rows"
    ]
    intervals = [[row["lower_90"], row["upper_90"]] for row in rows if row["check"] == "underlying"]
    assert np.array(intervals) == pytest.approx(np.array(ASKED), abs=0.012)


@pytest.mark.long
def test_what_a_model_cannot_meet_is_named_and_the_rest_is_met(round_9):
    with pytest.warns(hp.FitWarning, match="best player scores"):
        result = hp.elicit("base-rate", round_9, [FORMS[2], FORMS[0]])
    assert result.table["met"].tolist() == [False, True]
    white, draw, black = parse(result.priors["rates"]).values["a"]
    assert stats.beta(draw, white + black).ppf([0.05, 0.95]) == pytest.approx(ASKED[0], abs=0.012)


@pytest.mark.filterwarnings("ignore::halfpoint.FitWarning")
@pytest.mark.parametrize("players", [8, 14])
def test_best_against_worst_is_between_each_draws_own_extremes(players):
    @hp.model(skill=hp.Normal(0, 0.5, dims="player"))
    def mine(games, skill):
        gap = skill[games.white] - skill[games.black]
        return gap + 0.3, 1, 0

    table = hp.check(all_play_all([f"P{n}" for n in range(players)], []), mine).table.set_index("statistic")
    spread = np.ptp(np.random.default_rng(0).normal(0, 0.5, (100_000, players)), axis=1)
    as_white, as_black = (softmax([gap + 0.3, 1 + 0 * gap, 0 * gap], axis=0) for gap in (spread, -spread))
    scores = (as_white[0] + as_black[2] + (as_white[1] + as_black[1]) / 2) / 2
    found = table.loc["Best against worst", ["lower_90", "median", "upper_90"]].tolist()
    assert found == pytest.approx(np.quantile(scores, [0.05, 0.5, 0.95]), abs=0.006)


@pytest.mark.parametrize(
    "text",
    ["Draws between 45 and 70%.", "draw rate 45%-70%", "the draw rate is from 0.45 to 0.7", " draws 45 % – 70 %"],
)
def test_other_wordings(text):
    (statement,) = read_statements([text])
    assert [statement.lower, statement.upper] == pytest.approx(ASKED[0])


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["Black wins a lot"], "The forms are: 'draws between 45% and 70%'; 'White scores"),
        (["draws between 70% and 45%"], "the lower first"),
        (["draws between 45 and 70"], "two percentages"),
        ([FORMS[0], "draws 10% to 20%"], "the same thing"),
        ([], "at least one"),
    ],
)
def test_a_statement_that_cannot_be_read_is_explained(round_9, texts, cause):
    with pytest.raises(hp.InputError, match=cause):
        hp.elicit("davidson", round_9, texts)


def test_a_model_of_openings_is_checked_without_imaginary_games():
    games = all_play_all("ABCD", ["1-0", "1/2"] * 3).assign(white_elo=2500, black_elo=2400, time_control="60+0")
    event = hp.load(games.assign(opening_name="Slav"))
    table = hp.check(event, hp.fit("pregame", event, method="map")).table
    assert table.query("check == 'underlying'")["statistic"].tolist() == ["Chance of a draw", "White's expected score"]


def test_what_was_not_spoken_of_stays_where_it_was(round_9):
    result = hp.elicit("davidson", round_9, "White scores 45% to 60%")
    assert (result.table["met"].all(), list(result.priors)) == (True, ["white_edge"])
    ends = result.unstated.set_index("statistic").to_numpy()
    assert ends[:, :2] == pytest.approx(ends[:, 2:], abs=0.02)
