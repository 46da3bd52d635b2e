"""Plots and files, with names that would be markup, maths or a formula if they were not kept as text."""

import csv
import json
import shutil

import matplotlib
import matplotlib.pyplot as plt
import pytest
from making import all_play_all
from matplotlib.text import Text
from playwright.sync_api import sync_playwright

import halfpoint as hp
from halfpoint.report.save import view_of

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


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
@pytest.mark.parametrize("width", [1100, 360])
def test_the_page_works_offline_and_picks_change_the_odds(results, event, tmp_path, width):
    forecast = results["forecast"]
    hp.save(forecast, tmp_path / "odds.html")
    first, second = forecast.stakes.drop_duplicates("game").head(2).itertuples()
    picks = [f"{first.black} beats {first.white}", f"{second.white} draws {second.black}"]
    expected = hp.forecast(event, results["fit"], assume=picks).table["p_win"]

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, trouble = browser.new_page(viewport={"width": width, "height": 800}, offline=True), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        page.goto((tmp_path / "odds.html").as_uri())
        assert page.inner_text("h1") == "<i>Cup</i> $1$"
        assert page.locator("h2").all_inner_texts()[:3] == [
            "Who takes the title",
            "How the odds have moved",
            "The next round",
        ]
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate("document.querySelector('img').naturalWidth") > 0

        page.check("[name=game0][value='2']")
        page.check("[name=game1][value='1']")
        names, chances = (page.locator(f"#picks {part}").all_inner_texts() for part in ("th", ".chance"))
        assert sorted(names) == sorted(NAMES)
        shown = [float(text.strip("<>%").replace("eliminated", "0")) / 100 for text in chances]
        assert shown == pytest.approx(expected[names].tolist(), abs=0.02)
        assert not trouble
