"""A lab opens on one whole picture that names its series and marks what its headline says."""

import re
from itertools import combinations
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, LINE, PHONE
from tests.serving import eventually

ATTACK = "/lab/adversarial?repeats=1&updates=60&attack=pgd&attack_steps=3"
PREPARED = "/lab/preprocessing?repeats=1&steps=60&copies=2"
SMALL_PHONE = PHONE | {"viewport": {"width": 360, "height": 640}}
BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
DRAWN = """plot => plot.data.filter(trace => trace.meta?.rows && trace.visible !== false)
    .map(trace => trace.name)"""
BROKEN_WORDS = """() => {
    const [walker, range, found] = [document.createTreeWalker(document.body, 4), new Range(), []];
    for (let node; (node = walker.nextNode()); ) {
        // Code may break anywhere, and the dock cuts its names short on purpose.
        if (!node.parentElement.offsetParent || node.parentElement.closest("code, pre, .dock")) continue;
        for (const { 0: word, index } of node.data.matchAll(/[A-Za-z]{5,}/g)) {
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            if (range.getClientRects().length > 1) found.push(`${word} in ${node.parentElement.outerHTML}`);
        }
    }
    return found;
}"""  # noqa: E501


def overlap(a, b, slack=2):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > slack and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > slack


def series(student):
    return set(student("#lead .js-plotly-plot").evaluate(DRAWN))


@pytest.mark.parametrize("link", [LINE, DIGITS, ATTACK], ids=["scatter", "curves", "rows"])
def test_the_chart_has_the_height_names_its_series_and_marks_its_headline(visit, origin, link):
    student = visit(origin + link).until()
    expect(student("#lead .plot")).to_be_in_viewport(ratio=1)
    assert student("#lead .nsewdrag").first.bounding_box()["height"] > 370
    expect(student("#lead :is(.legend, .errorbar path)")).to_have_count(0)
    assert series(student) <= set(student("#lead .name").all_text_contents())

    headline, callouts = student("#finding").inner_text(), student("#lead .callout")
    assert any(re.search(r"[\d.]+", text)[0] in headline for text in callouts.all_text_contents())
    expect(student("#lead .arrow").first).to_be_attached()
    labels = student("#lead .labels text").evaluate_all(BOXES)
    assert [pair for pair in combinations(labels, 2) if overlap(*pair)] == []
    expect(student("#presets .preset:visible")).to_have_count(3 if link == DIGITS else 4)


def test_layers_are_drawn_and_described_when_asked_for_and_last_in_the_link(visit, origin):
    student = visit(origin + LINE).until()
    lead = student("#lead")
    for words in "y = x", "slope a =", "95% interval", "Naive Bayes":
        expect(lead).not_to_contain_text(words)

    for layer in "Intervals", "References", "Every series":
        lead.get_by_label(layer).check()
    assert student.query["view.show"] == "intervals,references,series"
    for _visit in range(2):
        for words in "y = x", "slope a =", "95% interval", "Naive Bayes":
            expect(lead).to_contain_text(words)
        student.open(student.page.url).until()


@pytest.mark.parametrize("ending", ["svg", "column.svg"])
def test_a_saved_chart_names_every_series_and_keeps_a_search(visit, origin, ending):
    student = visit(origin + LINE).until()

    def saved():
        student("#downloads summary").click()
        picture = ElementTree.XML(student.download(student(f"[data-format='{ending}']")))
        return [
            "".join(text.itertext()).replace(" ", "") for text in picture.iterfind(".//{*}text")
        ]

    assert student("#lead .trace[style*='opacity: 0.4']").count()
    assert {name.replace(" ", "") for name in series(student)} <= set(saved())
    student.tab("table")("#table input").fill("bayes 64")
    expect(student("#lead .annotation")).to_contain_text("Naive Bayes")
    assert any(text.startswith("NaiveBayes64texts") for text in saved())


def test_a_methods_own_settings_are_under_its_name_while_it_is_chosen(visit, origin):
    student = visit(origin + ATTACK + "&methods=standard,pgd,yopo").until()
    student("#more > summary").click()
    folds = student("#more details:visible > summary")
    expect(folds).to_have_text(["The attack", "Data", "Training", "PGD", "YOPO", "Chance"])
    student.field("methods").get_by_label("YOPO").uncheck()
    expect(folds.get_by_text("YOPO")).to_have_count(0)
    expect(student.field("pgd_steps")).to_be_visible()


def test_on_a_small_phone_no_word_breaks_and_the_dock_leaves_the_guess_free(visit, origin):
    student = visit(origin + PREPARED + "&view.guess=1", **SMALL_PHONE).until("asking")
    answer, dock = student("#guess button, #settings").evaluate_all(BOXES)
    assert not overlap(answer, dock, 0)
    student.button("Show the result").click()
    student.until()
    for tab, part in ("probe", ".answer .card"), ("data", ".card"), ("table", "td"):
        expect(student.tab(tab)(f"#{tab}-panel {part}").first).to_be_visible()
        assert student.page.evaluate(BROKEN_WORDS) == []


def test_a_grids_table_fits_a_laptop(visit, origin):
    link = "/lab/debias?repeats=2&steps=20&methods=none,learned_mixin_h"
    student = visit(f"{origin}{link}&view.grid=bias_strength=0.6,0.9&view.by=hidden=4,8").until()
    assert student("#grid .scroller").evaluate("table => table.scrollWidth <= table.clientWidth")


@pytest.mark.parametrize(
    ("link", "change"),
    [
        (DIGITS, "dataset=handwritten"),
        (ATTACK, "attack_epsilon=0.1&attack_norm=L2&attack_restarts=2"),
    ],
    ids=["curves", "twelve rows"],
)
def test_present_fits_1024_by_768_with_a_pin_that_differs_in_much(visit, origin, link, change):
    link += f"&{change}&view.present=1&view.pin={quote(link.partition('?')[2])}"
    lecturer = visit(origin + link, viewport={"width": 1024, "height": 768}).until()
    eventually(lambda: lecturer(".sheet").evaluate_all(BOXES)[0]["bottom"] <= 768, seconds=30)
    words = lecturer("#lead :is(.labels text, .legend)").evaluate_all(BOXES)
    assert [pair for pair in combinations(words, 2) if overlap(*pair)] == []
