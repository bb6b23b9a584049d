"""The reports, in a real browser."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from jaxfoil.data.writing import as_csv
from jaxfoil.simulate import simulate
from jaxfoil.train import sweep, train
from tests.commands.running import rows_of

QUICK = {"surrogate": {"steps": 300, "widths": [32, 16]}}
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on PATH")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=not as_root)


def opened(browser, folder, width=1200):
    """The page must ask for no other file, raise no error and fit its window."""
    page, events = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.goto(address := (folder / "report.html").resolve().as_uri())
    assert events == [address]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert all(page.locator("figure > figcaption").all_inner_texts())
    return page


def figures(page):
    return page.locator("figure").evaluate_all("all => all.map(figure => figure.id)")


@pytest.mark.parametrize("width", [360, 1200])
def test_run_leads_with_its_pick_and_shows_a_design_under_the_pointer(browser, width):
    result, _, folder = train(**QUICK)
    page = opened(browser, folder, width)
    assert f"{result['best']['predicted']['power_w']:.1f} W" in page.inner_text("h1")
    assert figures(page) == ["front", "foils", "parity", "losses", "effects", "learning", "paths"]

    # Point where the front's first design is drawn, not where its tip was put.
    drawn = (
        page.locator("#front svg")
        .nth(1)
        .locator("use[style*='#0072b2']")
        .evaluate_all(
            """marks => {
            marks[0].ownerSVGElement.scrollIntoView();
            return marks.map(mark => mark.getBoundingClientRect().toJSON());
        }"""
        )
    )
    lowest = max(drawn, key=lambda box: box["y"])
    page.mouse.move(lowest["x"] + lowest["width"] / 2, lowest["y"] + lowest["height"] / 2)
    first = rows_of(folder / "front.csv")[0]
    for name in ("thickness", "camber"):
        assert f"{name} {float(first[name]):g}\n" in page.inner_text("#tip")
    assert page.is_visible("#tip")


def test_names_from_a_table_stay_text(browser):
    odd = '_$\\x$ <img src=x onerror="boom()"></svg>'
    x = np.linspace(0, 1, 40)
    Path("odd.csv").write_bytes(as_csv({odd: x, "<b>cost": (x - 0.4) ** 2}))
    data = {"path": "odd.csv", "inputs": [odd], "minimize": ["<b>cost"], "maximize": []}
    for finished in train(data=data, **QUICK), sweep({"seed": [0, 1]}, data=data, **QUICK):
        page = opened(browser, finished.folder)
        assert odd in page.text_content("body")
        assert page.locator("img, b").count() == 0


def test_sweep_has_one_report_with_its_failures_curves_and_maps(browser):
    over = {"agent.learning_rate": [3e-3, 1e6], "ask.power_max": [90, 120], "seed": [0, 1]}
    folder = sweep(over, **QUICK).folder
    page = opened(browser, folder, 360)
    assert page.inner_text("h1").startswith("2 of 8 runs")
    assert figures(page) == ["trend_1", "trend_2", "maps", "learning", "picks"]
    failures = " ".join(page.locator(".warning").all_inner_texts())
    assert "4 unattainable" in failures
    assert "2 diverged" in failures
    assert len(list(folder.rglob("*.html"))) == 1


def test_simulation_shows_its_wake_and_loads(browser):
    result, _, folder = simulate(case="open_water", solver={"refine": 0.4}, frames=3)
    page = opened(browser, folder)
    assert f"{result['power_w']:.1f} W" in page.inner_text("h1")
    assert figures(page) == ["wake", "loads"]
    assert page.locator("#wake img").evaluate("image => image.naturalWidth") == 800


@pytest.mark.parametrize(("kind", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_figures_can_be_added_to_a_finished_run(kind, start):
    folder = train(agent={"learning_rate": 1e6}, **QUICK).folder
    assert train(agent={"learning_rate": 1e6}, report={"figures": kind}, **QUICK).folder == folder
    assert (folder / f"figures/front_1.{kind}").read_bytes().startswith(start)
