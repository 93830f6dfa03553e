"""Changing settings, and the address that reproduces the screen."""

import json
import re

import httpx
import pytest
from playwright.sync_api import expect

from shiftlab.labs.registry import LABS
from tests.browser.visitor import DIGITS, LINE, in_class


@pytest.mark.parametrize("reach", [str, in_class], ids=["loopback", "plain-http"])
def test_a_changed_control_changes_the_chart_and_the_link_gives_the_same_numbers(
    visit, server, reach
):
    lecturer = visit(reach(server.url) + DIGITS).until()
    assert lecturer.page.evaluate("isSecureContext") == (reach is str)
    before = lecturer.traces()

    lecturer.field("dataset").locator("select").select_option("handwritten")
    lecturer.until()

    assert lecturer.traces() != before
    assert lecturer.query["dataset"] == "handwritten"
    assert visit(lecturer.page.url).until().numbers() == lecturer.numbers()


def test_back_and_forward_restore_controls_and_results(visit, origin):
    student = visit(origin + DIGITS).until()
    first = student.numbers()
    second = student.type("sizes", "40").until().numbers()
    assert student.query["sizes"] == "20,40,80"

    student.page.go_back()
    expect(student.button("Remove 40")).to_have_count(0)
    assert student.until().numbers() == first
    student.page.go_forward()
    expect(student.button("Remove 40")).to_have_count(1)
    assert student.until().numbers() == second != first


def test_a_late_answer_never_overwrites_a_newer_one(visit, origin):
    student = visit(origin + DIGITS).until()
    held = []
    student.page.route("**/figures?*", lambda route: held.append(route), times=1)
    with student.page.expect_request("**/figures?*"):
        student.type("test_flips", "9")
    expect(student("#lead .plot")).to_have_css("opacity", "0.3")

    newer = student.type("test_flips", "0").until().numbers()
    held[0].continue_()

    assert held[0].request.failure == "net::ERR_ABORTED"
    assert student.numbers() == newer == visit(student.page.url).until().numbers()


def test_a_refused_setting_is_explained_beside_its_control_and_can_be_mended(visit, origin):
    student = visit(origin + DIGITS).until()
    address = student.page.url

    student.type("hidden", "9999")
    expect(student.field("hidden").get_by_role("alert")).to_contain_text("from 2 to 256")
    assert student.page.url == address

    student.type("hidden", "８").until()
    expect(student.field("hidden").locator(".error")).to_be_empty()
    assert student.query["hidden"] == "8"


def test_a_mangled_link_opens_and_says_what_it_ignored(visit, origin):
    student = visit(origin + DIGITS + "&hidden=lots&<b>colour=red").until()
    expect(student("#ignored li")).to_contain_text(["Hidden units"])
    expect(student("#ignored")).to_contain_text("<b>colour")
    assert student.query == {"repeats": "1", "steps": "60", "sizes": "20,80"}


def test_a_preset_sets_the_controls_and_heads_the_page_with_its_question(visit, origin):
    preset = next(p for p in LABS["sample-size"].presets if p.settings)
    student = visit(origin + DIGITS).until()
    opened = student.query

    student("#presets").get_by_text(preset.title).click()

    expect(student("h1")).to_have_text(preset.title)
    assert set(student.query) <= set(preset.settings)
    student.button("Reset").click()
    expect(student("h1")).to_have_text(LABS["sample-size"].question)
    assert student.query == opened


def test_mixtures_can_be_edited_and_keep_summing_to_one(visit, origin):
    student = visit(origin + LINE + '&mixtures=[{"A":1}]').until()
    editor = student.field("mixtures")

    editor.get_by_role("button", name="Add a mixture").click()
    for source, share in [("D", "10"), ("C", "35")]:
        editor.get_by_label(f"{source} %, row 2").fill(share)
        student.page.keyboard.press("Tab")
    editor.get_by_role("button", name="Remove row 1").click()
    student.until()

    assert json.loads(student.query["mixtures"]) == [{"A": 0.55, "C": 0.35, "D": 0.1}]


def test_transforms_can_be_edited(visit, origin):
    address = '/lab/augmentation?repeats=1&steps=30&copies=2&transforms=[{"shift":1,"flips":0}]'
    student = visit(origin + address).until()

    student.button("+ Add a row").click()
    student.page.get_by_label("Flips, row 2").fill("3")
    student.page.keyboard.press("Enter")
    student.until()

    expected = [{"shift": 1, "flips": 0}, {"shift": 2, "flips": 3}]
    assert json.loads(student.query["transforms"]) == expected


def test_a_stored_run_is_read_and_not_run_again_until_a_control_changes(visit, origin, server):
    settings = {"repeats": 1, "steps": 60, "sizes": [20, 80]}
    api = f"{server.url}/api/v1/experiments/sample-size/runs?wait=60"
    run = httpx.post(api, json=settings, timeout=90).json()

    student = visit(f"{origin}/r/{run['id']}").until()
    stored = student.numbers()
    assert {r.method for r in student.requests if "/probe?" not in r.url} == {"GET"}
    assert stored == visit(origin + DIGITS).until().numbers()

    student.type("test_flips", "4").until()
    expect(student.page).to_have_url(re.compile(r"/lab/sample-size\?"))
    assert student.query == {"repeats": "1", "steps": "60", "sizes": "20,80", "test_flips": "4"}
    student.page.go_back()
    expect(student("#stored")).to_be_visible()
    assert student.until().numbers() == stored


def test_back_undoes_a_whole_move_of_a_slider_that_the_picture_followed(visit, origin):
    student = visit(origin + "/lab/shift?repeats=1&size=100&remedies=none").until()
    first, slider = student.traces(), student.field("covariate").locator("[type=range]")
    student.page.evaluate("performance.now = () => 0")  # However slow the machine, it is one move.
    for value in "0.2", "0.4":
        slider.fill(value)
        assert student.until().query["covariate"] == value

    student.page.go_back()
    expect(slider).to_have_value("0")
    assert student.until().traces() == first


def test_the_table_sorts_by_any_column(visit, origin):
    student = visit(origin + LINE).until().tab("table")
    heading = student("#table th").filter(has_text="OOD accuracy")
    column = student(f"#table td:nth-child({heading.evaluate('th => th.cellIndex') + 1})")
    for direction in ("descending", "ascending"):
        heading.get_by_role("button").click()
        expect(heading).to_have_attribute("aria-sort", direction)
        scores = [float(text.rstrip("%")) for text in column.all_inner_texts()]
        assert len(set(scores)) > 3
        assert scores == sorted(scores, reverse=direction == "descending")


def test_the_snippets_follow_the_settings(visit, origin):
    student = visit(origin + DIGITS).until().type("test_flips", "7").until()
    for kind in ("python", "curl", "cli"):
        expect(student(f"[data-snippet={kind}] pre")).to_contain_text(re.compile(r"test_flips\W+7"))


def test_the_language_follows_the_browser_and_the_switch_keeps_the_settings(visit, origin):
    student = visit(origin + DIGITS, locale="zh-CN").until().type("test_flips", "2").until()
    chinese = re.compile("[一-鿿]")
    for part in ("h1", "#finding", "#lead .xtitle", "#settings label", "#lesson h3", "#table th"):
        expect(student(part).first).to_contain_text(chinese)
    heights = [trace["y"] for trace in student.traces()]

    student.page.get_by_role("link", name="English").click()

    expect(student("html")).to_have_attribute("lang", "en")
    expect(student.until()("main")).not_to_contain_text(chinese)
    assert student.query["lang"] == "en"
    assert [trace["y"] for trace in student.traces()] == heights
    expect(student(".brand")).to_have_attribute("href", "/?lang=en")


def test_charts_follow_the_colour_scheme(visit, origin):
    student = visit(origin + DIGITS, color_scheme="light").until()
    expect(student("#lead .xtitle")).to_have_css("fill", "rgb(86, 93, 105)")
    student.page.emulate_media(color_scheme="dark")
    expect(student("#lead .xtitle")).to_have_css("fill", "rgb(166, 173, 186)")
