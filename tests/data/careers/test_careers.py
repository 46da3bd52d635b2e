"""From a simulated archive to priors, and never from the future."""

import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from making import all_play_all, game, loaded

import halfpoint as hp
from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.careers.table import SHIPPED, read_table
from halfpoint.models.building.event_defaults import with_event_defaults

SETTINGS = read_estimates().careers
NAMES = ["Solid, Sam", "Wild, Wanda", "Plain, Pat", "Usual, Uma"]


def simulated_archive(years=range(2020, 2024)):
    """Solid draws every game, and Wild none but those."""
    tables = []
    for year in years:
        rows = all_play_all(NAMES, [], cycles=6)
        has = {name: (rows["white"] == name) | (rows["black"] == name) for name in NAMES}
        decisive = has["Wild, Wanda"] | (rows["round"] % 2 == 0)
        days = pd.Timestamp(year, 3, 1) + pd.to_timedelta(rows["round"], "D")
        result = np.where(has["Solid, Sam"] | ~decisive, "1/2-1/2", "1-0")
        tables.append(rows.assign(result=result, date=days.dt.strftime("%Y-%m-%d"), white_elo=2600, black_elo=2600))
    return pd.concat(tables, ignore_index=True)


@pytest.fixture(scope="module")
def made():
    return hp.careers(simulated_archive(), players=pd.DataFrame({"name": ["Wanda Wild"], "born": [2005]}))


def event(careers, names=NAMES, rating=2600, results=("1-0", "1/2-1/2"), **columns):
    return hp.load(all_play_all(names, results).assign(white_elo=rating, black_elo=rating, **columns), careers=careers)


def test_a_first_row_follows_the_formula(made):
    first_year = simulated_archive([2020]).query("white == 'Solid, Sam' or black == 'Solid, Sam'")
    years_ago = (pd.Timestamp("2021") - pd.to_datetime(first_year["date"])).dt.days / 365.25
    weight, q = 0.5 ** (years_ago.sum() / len(years_ago) / SETTINGS.half_life), SETTINGS.curve.chances(0, 2600)[1]
    variance = 1 / (18 * weight * q * (1 - q) + SETTINGS.spread**-2)
    row = made.table.query("date == '2021-01-01' and name == 'Solid, Sam'").iloc[0]
    assert (row["style"], row["style_sigma"]) == pytest.approx(
        (variance * 18 * weight * (1 - q), variance**0.5), abs=0.006
    )
    assert made.table.query("date == '2021-01-01'")["form"].tolist().count(round(9.5 * SETTINGS.youth)) == 1
    assert made.table["date"].unique().tolist() == ["2021-01-01", "2022-01-01", "2023-01-01", "2023-03-20"]


def test_later_games_change_no_earlier_row_or_forecast(made):
    archive = simulated_archive()
    later = archive["date"] >= "2022"
    archive.loc[later, "result"] = "0-1"
    archive.loc[later, ["white", "black"]] = archive[later][["white", "black"]].replace("Solid, Sam", "Solid, Samuel")
    other = hp.careers(archive, players=pd.DataFrame({"name": ["Wanda Wild"], "born": [2005]}))
    assert other.table.query("date < '2023'").equals(made.table.query("date < '2023'"))

    def odds(careers, date, last_result):
        then = event(careers, results=["1-0", "1/2-1/2", *[last_result] * 4], date=date).after_round(1)
        return hp.fit("davidson", then, method="map").predict(then.games)[["p_white", "p_draw", "p_black"]]

    assert odds(made, "2022-12-31", "1-0").equals(odds(other, "2022-12-31", "0-1"))
    assert not odds(made, "2023-01-01", "1-0").equals(odds(other, "2023-01-01", "1-0"))


def test_an_old_row_fades(made):
    fresh, old = (event(made, date=date).careers.loc["Solid, Sam"] for date in ("2023-03-20", "2060-01-01"))
    assert fresh["style"] > 0.5 and fresh["style_sigma"] < 0.8 * SETTINGS.spread
    assert (old["style"], old["style_sigma"]) == pytest.approx((0, SETTINGS.spread), abs=0.01)
    assert event(made, date="2020-12-31").careers.empty


def test_with_no_date_only_an_unfinished_event_gets_the_latest(made):
    live, over = event(made), event(made, results=["1-0"] * 6)
    assert len(live.careers) == len(live.after_round(0).careers) == 4 and "latest" in " ".join(
        hp.standings(live).notices
    )
    assert over.careers.empty and over.after_round(1).careers.empty
    assert "for 0 of their 4" in " ".join(hp.backtest(over, method="map", sims=10, careers=made).notices)


@pytest.mark.parametrize(
    ("name", "rating", "career"),
    [
        ("Gukesh D", 2750, "Gukesh, D"),
        ("Gukesh, Dommaraju", 2750, "Gukesh, D"),
        ("D Gukesh", 2750, "Gukesh, D"),
        ("Erigaisi Arjun", 2780, "Erigaisi, Arjun Kumar"),
        ("So, W.", 2750, "So, Wesley"),
        ("So, W.", 1900, None),
        ("So, Wesley", None, None),
        ("So, Walter", 2750, None),
        ("Muzychuk, M", 2500, "Muzychuk, Mariya"),
        ("Wang, Y", 2650, None),
        ("Li, Chao", 2700, "Li Chao2"),
    ],
)
def test_a_name_is_matched_where_the_rating_fits_and_there_is_one_reading(name, rating, career):
    people = {"Gukesh, D": 2750, "Erigaisi, Arjun Kumar": 2770, "So, Wesley": 2760, "Muzychuk, Mariya": 2500}
    people |= {"Muzychuk, Anna": 2520, "Wang, Yue": 2650, "Wang, Yiye": 2600, "Li Chao2": 2700}
    table = pd.DataFrame({"name": list(people), "rating": people.values(), "date": "2025-01-01"})
    rows = pd.DataFrame({"white": [name], "black": "Other", "result": "*", "white_elo": rating, "date": "2025-02-01"})
    read = hp.load(rows, careers=table.assign(style=0.1, style_sigma=0.1, form=0))
    assert read.careers["career"].tolist() == ([career] if career else [])


def test_a_fide_id_comes_before_the_name():
    rows = pd.DataFrame({"white": ["Magnus"], "black": "So, Wesley", "result": "*", "black_elo": 2760})
    read = hp.load(rows.assign(white_fide_id=1503014, black_fide_id=999999, date="2025-02-01"))
    assert read.careers["career"].to_dict() == {"Magnus": "Carlsen, Magnus"}


def test_careers_set_priors_by_label_and_the_users_win(made):
    read, davidson = event(made, date="2023-06-01"), hp.models("davidson")
    chances = hp.fit(davidson, read.after_round(0), method="map").predict(read.games)["p_draw"]
    with_solid = read.games["white"].eq("Solid, Sam") | read.games["black"].eq("Solid, Sam")
    assert chances[with_solid].min() > chances[~with_solid].max()

    priors = hp.fit(davidson, read, method="map", priors={"form": "Normal(0, 9)", "style[Wild]": "Normal(1, 1)"}).about[
        "priors"
    ]
    assert (priors["form"], priors["style[Wild, Wanda]"]) == ("Normal(0, 9)", "Normal(1, 1)")
    assert "style[Solid, Sam]" in priors and "form[Wild, Wanda]" not in priors
    assert with_event_defaults(davidson, event("none", date="2023-06-01")).by_label == {}


def test_a_saved_fit_keeps_its_careers(made, tmp_path):
    fit = hp.fit("davidson", read := event(made, date="2023-06-01"), method="map")
    fit.save(tmp_path / "fit.nc")
    opened = hp.load_fit(tmp_path / "fit.nc")
    assert opened.about["priors"] == fit.about["priors"] and opened.predict(read.games).equals(fit.predict(read.games))


def test_sensitivity_runs_with_and_without_them_and_scales_them():
    eve, settings = hp.load("candidates-2022").after_round(0), {"methods": "map", "sims": 2000}
    both = hp.sensitivity(eve, vary={"careers": "{default, none}"}, **settings).table.set_index(["prior", "player"])[
        "p_win"
    ]
    without = hp.load("candidates-2022", careers="none").after_round(0)
    alone = hp.forecast(without, hp.fit("davidson", without, method="map"), sims=2000).table["p_win"]
    assert both["careers=none"].to_dict() == pytest.approx(alone.to_dict(), abs=0.01)  # play-offs keep styles
    assert abs(both["careers=default"] - both["careers=none"]).max() > 0.02


def test_a_year_of_birth_in_an_event_file_or_a_trf_sets_the_form(tmp_path):
    toml = 'date = 2026-07-01\nformat = "match"\nrounds = 2\nplayers = [{ name = "Kid", born = 2011 }, { name = "Al" }]'
    trf = f"042 2026/07/01\n001    1      {'Kid':33} 2000{'':17}2011/00/00\n001    2      {'Al':33} 2000\n"
    for read in (loaded(tmp_path, toml, "a.toml"), loaded(tmp_path, trf, "a.trf")):
        assert read.careers["form"].to_dict() == {"Kid": pytest.approx(10 * SETTINGS.youth, abs=0.1)}
    unborn = loaded(tmp_path, toml.replace("2011", "2031"), "a.toml")
    assert unborn.careers.empty and "Kid in 2031" in " ".join(unborn.career_notices)


def test_armageddons_are_no_part_of_a_career():
    archive = simulated_archive([2020])
    armageddons = archive[archive["result"] == "1/2-1/2"].assign(result="0-1", round=99)
    assert hp.careers(pd.concat([archive, armageddons])).table.equals(hp.careers(archive).table)


def test_a_model_that_takes_no_careers_or_speed_says_so(made):
    def notices(read):
        return " ".join(hp.forecast(read, hp.fit("base-rate", read, method="map"), sims=10).notices)

    blitz = hp.load(all_play_all(NAMES, ["1-0"]), speed="blitz")
    assert ["keeps its own priors" in notices(read) for read in (event(made), blitz, event(None))] == [
        True,
        True,
        False,
    ]
    with pytest.raises(hp.InputError, match="nothing to vary"):
        hp.sensitivity(event(None), "base-rate", {"careers": ["default", "none"]})


def test_the_command_reads_pgn_and_fides_list_and_its_table_can_be_used(cli, tmp_path, made):
    def record(row, **tags):
        tags = {"Date": row.date.replace("-", "."), "WhiteElo": 2600, "BlackElo": 2600} | tags
        return game(row.round, row.white, row.black.replace("Wild, Wanda", "Wild,W"), row.result, **tags)

    rows = list(simulated_archive().itertuples())
    other_chess = [
        {"Event": "Cup Blitz"},
        {"TimeControl": "900+10"},
        {"Site": "chess.com INT"},
        {"Variant": "Chess960"},
    ]
    noise = "".join(record(row._replace(round=99), **tags) for row in rows for tags in other_chess)
    (tmp_path / "a.pgn").write_text("".join(map(record, rows)) + noise + game(1, "A", "B", "1-1"))
    (tmp_path / "again.pgn").write_text("".join(map(record, rows[:30])))
    header = f"{'ID Number':15}{'Name':61}Fed Sex Tit  SRtng SGm SK B-day Flag"
    with zipfile.ZipFile(tmp_path / "list.zip", "w") as packed:
        packed.writestr("list.txt", f"{header}\r\n{1234567:<15}{'Wild, Wanda':61}NOR F        2600  0   10 2005  w\r\n")

    for _ in range(2):  # the second time, the table lies among the games
        ran = cli("careers", tmp_path, "--players", tmp_path / "list.zip", "--out", tmp_path / "careers.csv")
        assert ran.code == 0, ran.err
    assert (
        pd.read_csv(tmp_path / "careers.csv")
        .drop(columns="fide_id")
        .equals(made.table.drop(columns="fide_id").astype({"player": "int64"}))
    )
    assert event(tmp_path / "careers.csv").careers.equals(event(made).careers)


def test_fides_xml_gives_the_same_years(tmp_path, made):
    player = "<player><fideid>1</fideid><name>Wild, Wanda</name><birthday>2005</birthday></player>"
    (tmp_path / "list.xml").write_text(f"<playerslist>\n{player}\n</playerslist>")
    assert hp.careers(simulated_archive(), players=tmp_path / "list.xml").table.equals(made.table)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table.assign(version=2), "version 2"),
        (lambda table: table.drop(columns="style"), "lacks style"),
        (lambda table: table.assign(style_sigma=0), "style_sigma: row 1 has '0'"),
        (lambda table: table.assign(rating="2,780"), "rating: row 1 has '2,780'"),
        (lambda table: table.assign(date="01/02/2021"), "like 2026-01-01"),
    ],
)
def test_a_faulty_table_is_refused(made, change, cause):
    with pytest.raises(hp.InputError, match=cause):
        event(change(made.table))


@pytest.mark.long
def test_the_shipped_table_is_what_the_command_makes(shared):
    table = hp.careers(shared / "archive", players=shared / "archive/players.csv.gz").table
    assert table.to_csv(index=False) == SHIPPED.read_text("utf-8-sig")
    assert SHIPPED.stat().st_size < 1_000_000
    assert table["date"].unique().tolist() == [f"{year}-01-01" for year in range(2001, 2027)]


def test_the_shipped_table_passes_the_checks_that_it_is_spared(tmp_path):
    shutil.copy(SHIPPED, tmp_path / "copy.csv")
    pd.testing.assert_frame_equal(
        read_table(SHIPPED), read_table(tmp_path / "copy.csv"), check_like=True, check_dtype=False
    )


@pytest.mark.parametrize(
    ("column", "value"), [("date", "2014-05-06"), ("time_control", "180+2"), ("white_fide_id", "1503014")]
)
def test_nothing_in_later_rounds_changes_what_was_known_beforehand(column, value):
    names = ["Caruana, Fabiano", "Firouzja, Alireza", "So, Wesley", "Rameshbabu, Vaishali"]
    rows = all_play_all(names, ["1-0"] * 6).assign(date="2024-05-01", time_control="90+30", white_fide_id="")
    rows = rows.assign(**{f"{side}_elo": np.where(rows[side] == names[3], 2480, 2770) for side in ("white", "black")})
    changed = rows.assign(
        **{column: rows[column].mask((rows["round"] > 1) & (column != "white_fide_id" or rows.index == 5), value)}
    )
    one, other = (hp.load(each).after_round(1) for each in (rows, changed))
    assert (len(one.careers), one.careers.equals(other.careers), other.speed) == (4, True, "classical")


@pytest.mark.parametrize("form", ["%d/%m/%y", "%m/%d/%Y", "%d.%m.%Y"])
def test_a_column_of_dates_has_one_order(made, tmp_path, form):
    archive = simulated_archive()
    archive["date"] = pd.to_datetime(archive["date"]).dt.strftime(form)
    assert hp.careers(archive).table.drop(columns="form").equals(made.table.drop(columns="form"))
    made.table.assign(date=pd.to_datetime(made.table["date"]).dt.strftime(form)).to_csv(tmp_path / "careers.csv")
    assert event(tmp_path / "careers.csv", date="2023-06-01").careers.equals(event(made, date="2023-06-01").careers)


def test_a_limit_of_rating_is_no_year(made):
    assert len(event(made, event="Cup U2000").careers) == 4


@pytest.mark.long
def test_newcomers_keep_their_careers_beside_an_earlier_fit(made):
    earlier = hp.fit("davidson", event(made, ["Wild,W", "X", "Y", "Z"], date="2023-06-01"), method="laplace")
    today = event(made, date="2023-06-02")
    with_it, without = (
        hp.fit("davidson", today, method="map", priors=each).about["priors"] for each in (earlier, None)
    )
    assert with_it["style[Solid, Sam]"] == without["style[Solid, Sam]"]
    assert with_it["style[Wild, Wanda]"] == earlier.about["priors"]["style[Wild,W]"]
