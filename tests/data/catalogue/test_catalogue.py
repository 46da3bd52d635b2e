"""Known events get their own year's rules, and no other event gets them."""

from collections import Counter

import pandas as pd
import pytest
from certainty import outcomes_of, winners_of
from making import all_play_all, long_but_for, match_of

import halfpoint as hp
from halfpoint.data.catalogue.editions import editions
from halfpoint.data.catalogue.rules_file import PRESETS


def first_round(name, day, players=8, rating=2770, **columns):
    rows = all_play_all([f"P{at:03}" for at in range(players)], ["1/2"] * players).query("round == 1")
    return rows.assign(event=name, date=day, white_elo=rating, black_elo=rating, **columns)


def rules_of(rows, **options):
    _, (_, rules, source) = list(hp.load(rows, **options).basis.iterrows())[2]
    return rules if source == "catalogue" else None


@pytest.mark.parametrize(
    ("name", "day", "players", "expected"),
    [
        ("FIDE Candidates Tournament 2026 | Open", "2026.03.29", 8, ("candidates", 14)),
        ("FIDE Candidates", "2013.03.15", 8, ("candidates-2013", 14)),
        ("Tata Steel Chess 2027 | Masters", "2027.01.16", 14, ("tata-steel", 13)),
        ("Masters", "2026.01.17", 14, ("tata-steel", 13)),
        ("80th Tata Steel GpA", "2018.01.13", 14, ("tata-steel-2018", 13)),
        ("2024 FIDE World Chess Championship", "2024.11.25", 2, ("world-championship", 14)),
        ("WCh 2016", "", 2, ("world-championship-2010", 12)),
        ("Altibox Norway Chess", "2019.06.04", 10, ("norway-chess-2019", 9)),
        ("13th Norway Chess", "2025.05.26", 6, ("norway-chess", 10)),
        ("U.S. Championship 2025", "2025.10.12", 12, ("us-championship", 11)),
        ("World Rapid Championships 2025", "2025.12.26", 120, ("world-rapid", 13)),
    ],
)
def test_a_known_event_needs_no_flag(name, day, players, expected):
    read = hp.load(first_round(name, day, players))
    assert (read.rules.name, read.rounds, set(read.basis["source"]), read.questions) == (*expected, {"catalogue"}, ())


@pytest.mark.parametrize(
    "change",
    [
        {"name": "Harbour Candidates"},
        {"name": "FIDE Women's Candidates"},
        {"name": "Candidates Blitz"},
        {"day": "2023.06.17"},
        {"day": "2022.10.17"},
        {"players": 10},
        {"rating": 1900},
        {"rating": None},
        {"TimeControl": "180+2"},
    ],
    ids=str,
)
def test_a_name_is_only_a_hint(change):
    usual = {"name": "Candidates", "day": "2022.06.17"}
    assert (rules_of(first_round(**usual)), rules_of(first_round(**usual | change))) == ("candidates", None)


def test_each_fact_that_the_user_gives_comes_first():
    rows = first_round("FIDE Candidates", "2022.06.17")
    read = hp.load(rows, rules="default")
    assert (read.rounds, read.basis["source"].tolist()) == (14, ["catalogue", "catalogue", "given", "catalogue"])
    assert (hp.load(rows, format="round-robin").rounds, hp.load(rows, rounds=7).rounds) == (7, 7)


@pytest.mark.parametrize(("year", "rounds"), [(2000, 16), (2008, 12), (2018, 12), (2021, 14), (2031, 14)])
def test_a_preset_means_its_events_rules_in_that_year(year, rounds):
    assert hp.load(match_of(1, 1, 0).assign(date=f"{year}-11-09"), rules="world-championship").rounds == rounds


def test_but_a_womens_section_keeps_its_own_length():
    assert hp.load(first_round("World Rapid Women", "2024.12.26", 110, 2300), rules="world-rapid").rounds is None


def test_a_nameless_event_at_norways_time_is_asked_about():
    (question,) = hp.load(first_round("", "2020.10.05", 6), format="double-round-robin").questions
    assert "--rules norway-chess" in question
    assert not hp.load(first_round("", "2020.10.15", 6), format="double-round-robin").questions


def test_a_swiss_that_leads_to_a_knockout_has_that_phase_unless_its_own_preset_is_given():
    rows = first_round("World Blitz 2024", "2024.12.30", 120)
    assert [(phase.format, phase.qualify) for phase in hp.load(rows).phases] == [("swiss", 8), ("knockout", 0)]
    read = hp.load(rows, rules="world-blitz")
    assert (read.rounds, read.rules.top, read.questions) == (13, 8, ())


def test_every_edition_has_a_preset_and_every_preset_of_a_year_an_edition():
    presets, used = {file.stem for file in PRESETS.iterdir()}, {edition.preset for edition in editions()}
    assert presets - used == {"league"} and used | {edition.event for edition in editions()} <= presets
    assert all(edition.shape.format or edition.declined or edition.rules.phases for edition in editions())


KNOWN = {
    "candidates": "candidates",
    "wijk-aan-zee": "tata-steel",
    "grand-swiss": "grand-swiss",
    **{name: name for name in ("world-championship", "norway-chess", "sinquefield-cup", "london-classic")},
    **{name: name for name in ("bilbao", "us-championship")},
}


@pytest.mark.long
def test_every_real_event_has_its_own_rules_and_ends_with_its_winner(shared):
    for file in sorted(shared.glob("events/*/*.csv")):
        read, own = hp.load(file), KNOWN.get(file.stem[:-5]) if file.stem != "world-championship-2007" else None
        assert read.rules.name.startswith(own or "default"), file.stem
        if own and not read.rules.scoring.armageddon:  # whose games these files lack
            ranks, winners = hp.standings(read).table["rank"], winners_of(file, read.games, shared)
            awaits_a_playoff = (ranks == 1).sum() > 1 and read.rules.playoff
            assert winners == set(ranks.index[ranks == 1]) or (awaits_a_playoff and set(ranks[list(winners)]) == {1})


@pytest.mark.long
def test_no_name_in_the_archive_gets_anothers_rules(shared):
    archive = pd.concat(pd.read_csv(file, dtype=str) for file in shared.glob("archive/2*.csv.gz"))
    names = [name for name in archive["event"].unique() if any(each.is_called(name) for each in editions())]
    found = Counter()
    is_refused = archive["event_id"].isin(["293", "805"])  # each records a game twice, with different results
    for (name, _), rows in archive[archive["event"].isin(names) & ~is_refused].groupby(["event", "event_id"]):
        if rules := rules_of(rows.drop(columns=["speed", "white_id", "black_id"])):
            found[rules] += 1
            is_fast = rules.startswith(("world-rapid", "world-blitz", "gct-rapid"))
            is_mislabelled = rows["white_elo"].astype(float).median() > 2700  # the archive reads "WCh" as women's
            assert rows["women"].mode()[0] == "0" or is_mislabelled, name
            assert rows["speed"].mode()[0] == (rules.split("-")[1] if is_fast else "classical") or "cup" in rules, name
    assert found.total() > 120


CUT = ("match/world-championship-2021", "round-robin/norway-chess-2020")


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    "name", long_but_for(CUT, (*CUT, "round-robin/candidates-2014", "round-robin/linares-2002", "swiss/gibraltar-2019"))
)
def test_cut_short_a_real_event_gives_a_question_or_odds_that_keep_its_winner(shared, name, named):
    """`benchmarks/certainty.py` does the same for every event."""
    counts = outcomes_of(shared / f"events/{name}.csv", shared, named)
    assert counts.keys() <= ({"odds"} if named and name.rpartition("/")[2][:-5] in KNOWN else {"odds", "question"})


@pytest.mark.parametrize(
    ("files", "number", "preset"),
    [
        ("wild/pgntours_norway_2025_*.zip", 9, "norway-chess"),
        ("events/round-robin/candidates-2013.csv", 13, "candidates-2013"),
    ],
)
def test_the_odds_of_a_known_event_are_those_under_its_preset(shared, files, number, preset):
    found, asked, plain = (
        hp.load(sorted(shared.glob(files)), rules=rules).after_round(number) for rules in (None, preset, "default")
    )
    fit = hp.fit("davidson", found, method="map")
    found, asked, plain = (
        hp.forecast(each, fit, sims=20_000).table["p_win"].sort_index() for each in (found, asked, plain)
    )
    assert abs(found - plain).max() > 0.05
    assert found.to_numpy() == pytest.approx(asked.to_numpy(), abs=0.01)
