"""The page in Chromium."""

from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from editor_page import chromium, drag, project_in, settle
from helpers import logistic_frame

import scorecard_kit as sk
from scorecard_kit.editor.launch import session_on_file, session_on_result
from scorecard_kit.editor.server import serving

pytestmark = [pytest.mark.engine, pytest.mark.slow, pytest.mark.xdist_group("chromium")]
BY_HAND = 'force_in = ["age"]\n\n[[overrides]]\nvariable = "age"\ncuts = [30, 50]\nreason = "Policy"\n'


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def server():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def opened(browser, server):
    """Opens a page. No script may fail or be blocked on it, and nothing may be fetched from elsewhere."""
    page, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))

    def open_on(source, variable):
        session = session_on_result(source) if isinstance(source, sk.Development) else session_on_file(source)
        link = server.enter_context(serving(session))
        page.on("request", lambda request: request.url.startswith(link) or faults.append(request.url))
        page.goto(link)
        settle(page, 0)
        choose(page, variable)
        return page

    yield open_on
    page.close()
    assert faults == []


def key(page, name):
    return page.locator(f"[data-key='{name}']")


def choose(page, variable):
    page.click(f"[data-name='{variable}']")
    page.wait_for_selector(f"#heading h2[title='{variable}']")


def cuts(page):
    return [float(box.input_value()) for box in page.locator("[data-key^='typed-']").all()]


def test_the_saved_file_gives_the_card_that_the_page_showed(opened, tmp_path):
    path = project_in(tmp_path, BY_HAND)
    page = opened(path, "age")
    drag(page, key(page, "cut-0"), 50)
    settle(page, 1)
    moved, _ = cuts(page)
    assert 30 < moved < 50
    page.locator(".splitter").click(position={"x": 45, "y": 60})
    settle(page, 2)
    assert cuts(page)[1:] == [moved, 50]
    three = cuts(page)
    key(page, "merge-2").click()
    settle(page, 3)
    assert cuts(page) == three[:2]
    key(page, "undo").click()
    settle(page, 4)
    assert cuts(page) == three

    key(page, "save").click()
    assert "give a reason" in page.inner_text("#banner .fail")
    key(page, "reason-bins").press_sequentially("Young borrowers ")
    page.wait_for_selector("#status:text-is('Not saved')")
    page.reload()
    settle(page, 4)
    page.wait_for_function("() => document.querySelector('#reasons input').value === 'Young borrowers '")
    assert cuts(page) == three
    assert key(page, "redo").is_enabled()
    key(page, "reason-bins").fill("Young borrowers differ")

    choose(page, "housing")
    page.locator("button.level").first.drag_to(page.locator(".lane").nth(1))
    settle(page, 5)
    key(page, "reason-bins").fill("Alike in practice")
    key(page, "save").click()
    page.wait_for_selector("#status:text-is('Saved')")
    key(page, "pack").click()
    assert "model.xlsx" in page.inner_text("#banner .pass", timeout=120_000)

    result = sk.Project.load(path).develop()
    assert list(result.binning["age"].bins.cuts) == three
    assert page.inner_text("#gini strong") == f"{result.validation.performance.at['development', 'gini']:.3f}"
    assert page.locator("#list ul").first.locator("li").count() == len(result.scorecard.variables)
    for name, characteristic in result.scorecard.characteristics.items():
        choose(page, name)
        shown = [float(text.replace("\N{MINUS SIGN}", "-")) for text in page.locator("td.points").all_inner_texts()]
        assert shown == np.array(characteristic.points)[result.binning[name].shown].tolist()
    assert 'file = "loans.csv"  # as extracted' in path.read_text()
    sheets = pd.read_excel(tmp_path / "model.xlsx", sheet_name=None, header=None).values()
    text = " ".join(str(cell) for sheet in sheets for cell in sheet.to_numpy().flat)
    assert "Young borrowers differ" in text
    assert "Alike in practice" in text


def test_everything_works_by_keyboard(opened, tmp_path):
    page = opened(project_in(tmp_path, BY_HAND), "utilisation")
    press = page.keyboard.press
    press("/")
    page.keyboard.type("age")
    press("Enter")
    page.wait_for_selector("#heading h2[title='age']")
    for _ in range(10):
        if page.evaluate("document.activeElement.dataset.key") != "splitter":
            press("Tab")
    press("ArrowRight")
    press("Enter")
    settle(page, 1)
    first, *others = cuts(page)
    assert others == [30, 50]
    press("Tab")
    press("ArrowRight")
    settle(page, 2)
    assert first < cuts(page)[0] < 30
    press("Enter")
    page.keyboard.type("24.5\n")
    settle(page, 3)
    assert cuts(page) == [24.5, 30, 50]
    key(page, "cut-1").press("Delete")
    settle(page, 4)
    assert cuts(page) == [24.5, 50]
    press("Control+z")
    settle(page, 5)
    assert cuts(page) == [24.5, 30, 50]
    key(page, "points-0").select_option("worst")
    settle(page, 6)
    points = [float(text) for text in page.locator("td.points").all_inner_texts()]
    assert points[-1] == min(points[:-1])
    key(page, "rebin").press("Enter")
    page.fill("[name=max_bins]", "2")
    press("Enter")
    settle(page, 7)
    assert len(cuts(page)) == 1
    key(page, "automatic").press("Enter")
    settle(page, 8)
    assert page.locator(".tag.edited").count() == 0


def test_the_hold_out_is_shown_only_after_a_confirmation(opened, tmp_path):
    path = project_in(tmp_path)
    page = opened(path, "age")
    key(page, "hold-outs").click()
    page.keyboard.press("Enter")  # the safe answer has the focus
    page.wait_for_selector("dialog", state="detached")
    assert "hold_outs_seen" not in path.read_text()
    key(page, "hold-outs").click()
    page.click("dialog .primary")
    page.wait_for_selector("#hold-outs th:text-is('Test')")
    assert "hold_outs_seen" in path.read_text()


def test_names_and_levels_are_text(opened):
    frame = logistic_frame(2000, {"x": 1.5})
    frame["<b>home"] = np.select([frame.pop("x") > 0, frame.index % 2 == 0], ["<img src=x>", "rent"], "own")
    groups = {"variable": "<b>home", "groups": [["own", "rent"], ["<img src=x>"]]}
    page = opened(sk.develop(sk.Sample(frame, "bad"), solver="exact", overrides=[groups]), "<b>home")
    key(page, "level-rent").press("Space")
    key(page, "move-to-null").press("Enter")
    settle(page, 1)
    assert "<img src=x>" in page.inner_text("#table")
    assert "<img src=x>" in page.inner_text("#controls")
    assert page.locator("img, #list b, #heading b").count() == 0


def test_300_levels_can_be_searched_and_moved_together(opened):
    frame = logistic_frame(12_000, {"x": 1.0})
    frame["branch"] = [f"B{number:03}" for number in pd.qcut(frame.pop("x"), 300, labels=False)]
    page = opened(sk.develop(sk.Sample(frame, "bad"), solver="exact"), "branch")
    assert page.locator("button.level").count() == 300
    key(page, "search-levels").fill("B12")
    key(page, "choose-shown").click()
    key(page, "move-to-null").click()
    settle(page, 1)
    new_group = page.locator(".lane", has=key(page, "level-B120")).locator("button.level span")
    assert sorted(new_group.all_text_contents()) == [f"B12{digit}" for digit in range(10)]
    assert page.evaluate("document.documentElement.scrollWidth") <= 1366


def test_500_candidates_can_be_searched_added_and_undone(opened):
    frame = logistic_frame(1000, {"x0": 1.5} | {f"x{number}": 0.0 for number in range(1, 500)})
    page = opened(sk.develop(sk.Sample(frame.round(), "bad"), solver="exact"), "x0")
    assert page.locator("#list li").count() == 500
    page.fill("#search input", "x499")
    assert page.locator("#list li").count() == 1
    choose(page, "x499")
    key(page, "add").click()
    settle(page, 1)
    assert "x499" in page.inner_text("#card-news")
    key(page, "undo").click()
    settle(page, 2)
    assert "Not in the card" in page.inner_text("#heading")


def test_a_refused_cut_leaves_its_box_and_quit_asks_first(opened, tmp_path):
    path = project_in(tmp_path, BY_HAND)
    text, page = path.read_text(), opened(path, "age")
    assert "Policy" in page.inner_text("#reasons")
    key(page, "typed-0").fill("70")
    key(page, "typed-0").press("Enter")
    page.wait_for_function("() => document.activeElement.value === '30'")
    assert "cannot move" in page.inner_text("#banner .fail")
    key(page, "merge-0").click()
    settle(page, 1)
    key(page, "quit").click()
    key(page, "cancel").click()
    key(page, "quit").click()
    page.click("dialog .primary")
    assert "printed where you started it" in page.inner_text("#banner .inconclusive")
    assert path.read_text() == text


def test_a_crowded_page_keeps_its_parts_in_view(opened, tmp_path):
    cuts = "[18.5, 25, 28, 31, 35, 39, 43, 48, 54, 60]"
    page = opened(project_in(tmp_path, BY_HAND.replace("[30, 50]", cuts)), "age")
    key(page, "hold-outs").click()
    page.click("dialog .primary")
    page.wait_for_selector("#hold-outs th:text-is('Test')")
    findings, hold_outs = (page.locator(part).bounding_box() for part in ("#findings", "#hold-outs"))
    assert findings["y"] + 150 <= hold_outs["y"]
    assert len({button.bounding_box()["y"] for button in page.locator("#heading button").all()}) == 1
    choose(page, "purpose")
    periods, work = (page.locator(part).bounding_box() for part in ("#periods svg", "#work"))
    assert periods["y"] + periods["height"] <= work["y"] + work["height"]


def test_a_tiny_bin_does_not_stretch_the_axis(opened):
    frame = logistic_frame(3000, {"x": 1.0})
    frame.loc[frame.index % 5 > 0, "bad"] = 0
    frame.loc[:2, ["x", "bad"]] = [50, 1]
    overrides = [{"variable": "x", "cuts": [0, 40]}]
    page = opened(sk.develop(sk.Sample(frame, "bad"), solver="exact", overrides=overrides, force_in=["x"]), "x")
    assert page.locator("#chart .off-scale").count() == 1
    assert float(page.locator("#chart .grid + text").last.text_content().removesuffix("%")) <= 40


def test_after_reject_inference_each_figure_says_whom_it_counts(opened):
    frame = logistic_frame(4000, {"x": 1.5, "y": 0.7})
    is_declined = frame.index % 3 == 0
    booked = sk.Sample(frame[~is_declined], "bad")
    card, declined = sk.develop(booked, solver="exact").scorecard, frame[is_declined].drop(columns="bad")
    result = sk.develop(sk.reject_inference.fuzzy_augmentation(booked, declined, card, odds_factor=2), solver="exact")
    page = opened(result, "x")
    assert f"{result.binning.recount(booked)['x'].iv:.3f} on known ones" in page.inner_text("#iv")
    assert all("With inferred outcomes" in page.inner_text(tile) for tile in ("#iv", "#gini"))
    assert "On known outcomes" in page.inner_text("#out-of-fold")
    assert "may count as two rows" in page.inner_text("#table")
    assert "known outcomes alone" in page.inner_text("#findings")


def test_a_stopped_server_gives_a_banner_and_nothing_looks_saved(opened, server, tmp_path):
    page = opened(project_in(tmp_path, BY_HAND), "age")
    key(page, "merge-0").click()
    settle(page, 1)
    server.close()
    assert "has stopped, and your last edits are not saved" in page.inner_text("#banner .fail")
    assert key(page, "save").is_disabled()
    assert page.inner_text("#status") != "Saved"
    assert page.evaluate("document.getElementById('page').inert")
