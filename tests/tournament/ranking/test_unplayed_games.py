"""A Swiss's tie-breaks against article 16 of FIDE's C.07, worked one game at a time, on an invented event."""

import pytest
from making import event

import halfpoint as hp

# Each round's opponent, the points, and how they came: played, by forfeit, from an allocated bye, or by asking for one.
CARDS = {
    "A": [("D", 1, "played"), ("B", 0.5, "played"), ("C", 1, "forfeit"), ("E", 1, "played")],
    "B": [("E", 1, "played"), ("A", 0.5, "played"), (None, 0.5, "asked"), ("C", 0, "played")],
    "C": [("F", 0.5, "played"), ("D", 1, "played"), ("A", 0, "forfeit"), ("B", 1, "played")],
    "D": [("A", 0, "played"), ("C", 0, "played"), ("E", 0.5, "played"), (None, 1, "allocated")],
    "E": [("B", 0, "played"), ("F", 1, "played"), ("D", 0.5, "played"), ("A", 0, "played")],
    "F": [("C", 0.5, "played"), ("E", 0, "played"), (None, 0, "asked"), (None, 0, "asked")],
}
GAMES = """1 A D 1-0; 1 E B 0-1; 1 C F 1/2; 2 B A 1/2; 2 D C 0-1; 2 F E 0-1
3 A C +/-; 3 E D 1/2; 3 B bye 1/2; 3 F bye 0-1; 4 E A 0-1; 4 C B 1-0; 4 D bye 1-0; 4 F bye 0-1"""
POINTS = {name: sum(points for _, points, _ in card) for name, card in CARDS.items()}


def voluntary(points, how):
    return how == "asked" or (how == "forfeit" and points == 0)


def score_to_opponents(name):
    """A bye that was asked for counts as a draw if the player never came back."""
    card = CARDS[name]
    gone = [how == "asked" and all(voluntary(*rest) for _, *rest in card[at:]) for at, (_, _, how) in enumerate(card)]
    return sum(0.5 if for_good else points for (_, points, _), for_good in zip(card, gone, strict=True))


def opposition(name, year):
    for opponent, _, how in CARDS[name]:
        cap = score_to_opponents(opponent) if opponent else 0.5 * len(CARDS[name])
        yield cap if how == "played" else min(POINTS[name], cap) if year >= 2026 else POINTS[name]


@pytest.mark.parametrize("year", [2024, 2026])
def test_unplayed_rounds_count_as_the_handbook_says(year):
    names = ["buchholz", "buchholz-cut-1", "sonneborn-berger", "wins", "games-won"]
    table = hp.standings(
        event(GAMES, format="swiss", rounds=4, rules={"tiebreaks": names, "unplayed_rules": year})
    ).table
    for name, card in CARDS.items():
        scores = list(opposition(name, year))
        missed = [score for score, (_, *rest) in zip(scores, card, strict=True) if voluntary(*rest)]
        assert table.loc[name, ["points", *names]].tolist() == [
            POINTS[name],
            sum(scores),
            sum(scores) - min(missed or scores),
            sum(score * points for score, (_, points, _) in zip(scores, card, strict=True)),
            sum(points == 1 for _, points, _ in card),
            sum((points, how) == (1, "played") for _, points, how in card),
        ], name
    assert table.loc["A", "buchholz"] == {2024: 1.5 + 2 + 3.5 + 1.5, 2026: 1.5 + 2 + 2.5 + 1.5}[year]
