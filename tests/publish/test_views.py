"""Plots and files, with names that would be markup, maths or a formula if they were not kept as text."""

import csv
import json
import re

import matplotlib
import matplotlib.pyplot as plt
import pytest
from making import all_play_all
from matplotlib.text import Text
from pages import check_keyboard, check_printing, check_structure
from PIL import Image

import halfpoint as hp
from halfpoint.display.plots.canvas import PALETTE, colours
from halfpoint.studies.shared.view import view_of

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("error:Glyph")

NAMES = ["<b>A&B</b>", "$x$", "[red]", "=1+1", "Непомнящий, Ян", "</script>|*x*"]
QUICK = {"draws": 100, "sims": 2000}


@pytest.fixture(scope="module")
def event():
    games = all_play_all(NAMES, ["1-0", "1/2", "1/2", "0-1"] * 2 + ["1/2"])
    return hp.load(games.assign(event="<i>Cup</i> $1$", white_elo=2700, black_elo=2650))


@pytest.fixture(scope="module")
def results(event):
    fit = hp.fit("davidson", event, method="laplace")
    finished = all_play_all(NAMES, ["1-0", "1/2", "0-1"] * 5)
    return {
        "fit": fit,
        "history": hp.fit("drift", event.games.assign(date="2020-01-01"), method="laplace", draws=10),
        "forecast": hp.forecast(event, fit),
        "standings": hp.standings(event),
        "check": hp.check(event, fit),
        "match": hp.match(0.2, 0.15, 12, [0.75]),
        "timeline": hp.timeline(event, method="laplace", **QUICK),
        "sensitivity": hp.sensitivity(event, vary={"form": "Normal(0, {10, 100})"}, methods="laplace", **QUICK),
        "grid": hp.sensitivity(
            event, vary=dict.fromkeys(("form", "style"), "Normal(0, {1, 2})"), methods="map", **QUICK
        ),
        "explore": hp.explore(
            event.games.assign(heat=range(len(event.games)), hall="=<b>A"), ["heat", "round", "hall"]
        ),
        "elicit": hp.elicit("base-rate", event, "draws between 45% and 70%"),
        "compare": hp.compare(finished, "base-rate", "map", splits=2, train_size=[6, 12]),
        "backtest": hp.backtest(finished, **QUICK),
    }


def smallest_type_in_a_column(drawn):
    """In points, once the whole picture is shrunk to 3.4 inches."""
    figure = drawn.figure if hasattr(drawn, "figure") else drawn.viz["figure"].item()
    figure.draw_without_rendering()
    sizes = [text.get_fontsize() for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    width = figure.get_tightbbox().width
    plt.close(figure)
    return min(sizes) * 3.4 / width


def test_a_pdf_holds_the_record_and_no_type_3_font(results, tmp_path):
    hp.save(results["grid"], tmp_path / "grid.pdf")
    content = (tmp_path / "grid.pdf").read_bytes()
    assert (content[:4], b"games_digest" in content, b"/Type3" in content) == (b"%PDF", True, False)


@pytest.mark.parametrize(
    "kind",
    [
        "fit",
        "forecast",
        "standings",
        "check",
        "match",
        "timeline",
        "sensitivity",
        "compare",
        "backtest",
        "explore",
        "elicit",
    ],
)
def test_every_result_in_every_format(results, tmp_path, kind):
    result = results[kind]
    for suffix in ("html", "md", "csv", "json"):
        hp.save(result, tmp_path / f"out.{suffix}")
    assert json.loads((tmp_path / "out.json").read_text()) == json.loads(json.dumps(result.to_dict()))
    for text in ((tmp_path / "out.html").read_text(), (tmp_path / "out.md").read_text(), result._repr_html_()):
        assert "<b>A" not in text
        assert "<i>Cup" not in text
    cells = [cell for row in csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()) for cell in row]
    assert cells
    assert not any(cell.startswith("=") for cell in cells)

    plots = list(view_of(result.kind).plots)
    assert sorted(f"plot_{plot}" for plot in plots) == [name for name in dir(result) if name.startswith("plot_")]
    for plot in set(plots) - {"day"}:  # which needs --watch, and is tested with it
        result = results[{"strength": "history", "grid": "grid"}.get(plot, kind)]
        hp.save(result, tmp_path / "out.png", plot=plot)
        assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
        assert smallest_type_in_a_column(getattr(result, f"plot_{plot}")()) >= 6
        if plot != "trace":
            figure, ax = plt.subplots()
            assert getattr(result, f"plot_{plot}")(ax) is ax
            plt.close(figure)


def test_names_are_drawn_as_they_are_written(results, tmp_path):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        hp.save(results["forecast"], tmp_path / "odds.svg")
    drawn = (tmp_path / "odds.svg").read_text()
    assert all(f">{name}<" in drawn for name in ("$x$", "&lt;b&gt;A&amp;B&lt;/b&gt;", "Непомнящий, Ян"))


def test_a_player_keeps_one_colour(results):
    bars = results["forecast"].plot_odds().patches
    in_bars = {
        name: matplotlib.colors.to_hex(bar.get_facecolor())
        for name, bar in zip(results["forecast"].table.index, bars, strict=True)
    }
    for ax in (results["timeline"].plot_odds(), results["sensitivity"].plot_widths()):
        assert {text.get_text().replace("\\", ""): text.get_color().lower() for text in ax.texts} == in_bars
    plt.close("all")


def test_plots_from_the_command_line(cli, tmp_path):
    outs = (
        "--out",
        tmp_path / "a.svg",
        "--out",
        tmp_path / "b.png",
        "--plot",
        "posterior:intercept",
        "--plot",
        "ratings",
    )
    assert cli("fit", "candidates-2022", "--model", "rating", "--method", "laplace", *outs).code == 0
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.svg", "b.png"]
    assert (
        "Choose from: odds, points"
        in cli("forecast", "candidates-2022", "--out", tmp_path / "c.png", "--plot", "pie").err
    )


def test_the_leaders_of_a_large_field_have_colours_of_their_own():
    field = [f"P{number}" for number in range(100)]
    leaders = field[:: len(PALETTE)] + field[1:10]
    assert len({colours(field, leaders)[name] for name in leaders}) == len(leaders)


def test_a_saved_file_leaves_nobody_out(tmp_path, cli):
    all_play_all([f"P{number}" for number in range(46)], ["1-0", "0-1", "1/2"] * 8).head(23).to_csv(
        tmp_path / "open.csv"
    )
    assert (
        cli("standings", tmp_path / "open.csv", "--out", tmp_path / "all.md", "--out", tmp_path / "all.html").code == 0
    )
    for text in ((tmp_path / "all.md").read_text(), (tmp_path / "all.html").read_text()):
        assert len(set(re.findall(r"\bP\d+", text))) == 46 and "marks a rank that is shared" in text


def test_a_fits_page_names_its_event_and_explains_it(round_9_fit, tmp_path):
    hp.save(round_9_fit, tmp_path / "fit.html")
    page = (tmp_path / "fit.html").read_text()
    assert (
        "36 games of Candidates 2022</h1>" in page and "adds to the log odds" in page and page.count("<picture>") == 3
    )


def test_the_share_image_is_a_card_that_names_the_round(results, tmp_path):
    hp.save(results["forecast"], tmp_path / "card.png", plot="share")
    assert Image.open(tmp_path / "card.png").size == (1200, 630)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        hp.save(
            results["forecast"], tmp_path / "card.svg", plot="share", title="$Cup$", credit="Desk", short_names=True
        )
    drawn = (tmp_path / "card.svg").read_text()
    assert all(words in drawn for words in (">After round 3: the chance of the title<", ">$Cup$<", "· Desk<"))


@pytest.mark.long
def test_every_results_page_fits_a_phone_a_desktop_and_paper(results, visit):
    for result in results.values():
        page = visit(result)
        check_structure(page)
        check_keyboard(page)
        check_printing(page)
