"""What every page must do in a browser, and how a reader sets games on one."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import xarray as xr

WIDTHS = (320, 390, 1280)


def check_structure(page):
    """Nothing pokes out sideways, even with every fold open."""
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def check_keyboard(page, width=390, most=40):
    """Tab reaches things in turn, and each can be seen."""
    page.set_viewport_size({"width": width, "height": 640})
    for _ in range(most):
        page.keyboard.press("Tab")
        hidden = page.evaluate("""() => {
            const own = document.activeElement, box = own.getBoundingClientRect();
            if (own === document.body) return null;
            const middle = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
            const found = document.elementFromPoint(box.left + Math.min(box.width / 2, 20), middle);
            return own.contains(found) ? "" : own.outerHTML.slice(0, 80);
        }""")
        if hidden is None:
            return
        assert not hidden


def check_printing(page):
    """Every table fits the width of A4. Returns the PDF's text, where a program can read it."""
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})
    assert page.evaluate(
        "[...document.querySelectorAll('table')].every((each) => each.getBoundingClientRect().right <= 701)"
    )
    if page.context.browser.browser_type.name != "chromium":
        return None
    pdf = page.pdf(format="A4")
    page.emulate_media(media="null")
    assert pdf.startswith(b"%PDF")
    if shutil.which("pdftotext"):
        return subprocess.run(
            ["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True
        ).stdout.decode()
    return None


def pick(page, pairing, letter, nth=0):
    """Set the nth game whose legend starts so."""
    game = page.locator("#picks fieldset").filter(has_text=re.compile(rf"^{re.escape(pairing)}")).nth(nth)
    game.evaluate("(game) => (game.closest('details').open = true)")
    game.locator(f"[value='{letter}']").check()


def shown(page):
    """The text beside each name in the list of odds under the picks, in its order, once they are final."""
    page.wait_for_selector("#picks[aria-busy=false]")
    names, texts = (page.locator(f".outcome {part}").all_text_contents() for part in (".name", ".chance"))
    return dict(zip(names, texts, strict=True))


def as_chances(texts):
    settled = {"clinched": "100", "eliminated": "0"}
    return pd.Series({name: float(settled.get(status(text), text).strip("<>%")) / 100 for name, text in texts.items()})


def status(text):
    return "open" if text.endswith("%") else "eliminated" if text.startswith(("no ", "can't ")) else "clinched"


def stated_error(page):
    return float(re.search(r"±(\d+)%", page.inner_text("#picked"))[1]) / 100


def pick_winner(page, name, stage):
    page.locator(".stages").get_by_text(stage, exact=True).click()
    page.locator(".stage.shown button:enabled", has_text=name).click()


def check_words(page):
    """Nothing that a reader sees is meant for the page's maker, with every fold open but the one on how it was made."""
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = !each.closest('#method')))")
    page.evaluate("document.querySelectorAll('.followed').forEach((each) => (each.hidden = false))")
    jargon = (
        r"\s--[a-z]|\.(toml|pgn|csv)|event file|\bprior|posterior|log loss|log odds|Monte Carlo|eliminated|clinched| ~ "
    )
    assert not re.search(rf".{{0,60}}(?:{jargon}).{{0,60}}", page.inner_text("body"), re.IGNORECASE)


def uncertain_chances(players, draws=400, seed=0):
    """A simulated posterior so unsure of the players that each result shifts it."""
    rng = np.random.default_rng(seed)
    strength = rng.normal(np.linspace(0.3, -0.3, len(players)), 0.5, (draws, len(players)))
    lead = strength[:, :, None] - strength[:, None, :] + 0.2
    weights = np.exp(np.stack([lead, 0.8 + 0 * lead, -lead], axis=3))
    labels = {"white": list(players), "black": list(players)}
    return xr.DataArray(weights / weights.sum(axis=3, keepdims=True), labels, ("draw", "white", "black", "outcome"))
