"""The replay player, in the lab's tab and mounted by itself."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, LINE

WATCH = "&view.tab=replay"
MOONS = "/lab/adversarial?repeats=1&dataset=moons&updates=50&methods=standard,fgm&attack=pgd"
GATE = "/lab/debias?repeats=1&steps=50&methods=none,learned_mixin_h"


def watching(visit, url, **options):
    student = visit(url + WATCH, **options).until()
    student("#replay").scroll_into_view_if_needed()
    expect(student(".replay-plot")).to_be_visible()
    return student


def fetched(student):
    return [request.url for request in student.requests if "/replay?" in request.url]


def test_it_plays_to_the_rows_own_accuracies_and_fetches_nothing_until_it_is_opened(
    visit, origin, http
):
    student = visit(origin + DIGITS, reduced_motion="no-preference").until()
    assert not [request for request in student.requests if "/js/components/replay/" in request.url]
    student.tab("replay")("#replay").scroll_into_view_if_needed()
    counter = student(".replay-counter")
    expect(counter).to_have_text("Step 0 of 60")
    first, second = student(".replay-curves tbody tr").first.locator("td").all_inner_texts()
    assert first == second

    student.button("Play").click()
    expect(counter).not_to_have_text("Step 0 of 60")
    student.button("Pause").click()
    paused = counter.inner_text()
    student.page.wait_for_timeout(600)
    assert counter.inner_text() == paused

    slider = student(".replay input")
    slider.fill(str(int(slider.get_attribute("max")) - 2))
    student.button("Play").click()
    expect(student.button("Replay")).to_be_visible()
    rows = http.get(re.search(r"/api/v1/runs/\w+", fetched(student)[0])[0]).json()["result"]["rows"]
    for place, column in enumerate(["test_accuracy", "train_accuracy"]):
        cells = student(".replay-curves tbody tr").nth(place).locator("td")
        expect(cells).to_have_text([f"{row[column]:.1%}" for row in rows])
    expect(student(".replay-transport [role=status]")).to_contain_text(
        "Step 60 of 60. Training set"
    )


def test_the_keyboard_and_the_pointer_scrub_and_a_chosen_model_outlives_new_settings(visit, origin):
    student = watching(visit, origin + DIGITS)
    counter, slider = student(".replay-counter"), student(".replay input")
    slider.press("ArrowRight")
    expect(slider).to_have_attribute(
        "aria-valuetext", re.compile(r"Step 1 of 60.*Test accuracy \d")
    )
    student.button("One frame forward").press("Enter")
    expect(counter).to_have_text("Step 2 of 60")
    student.button("One frame back").press("Enter")
    expect(counter).to_have_text("Step 1 of 60")
    slider.press("Space")
    expect(student.button("Pause")).to_be_visible()
    student(".replay-plot").click()  # The middle of a square-root axis is a quarter of the steps.
    expect(counter).to_have_text("Step 15 of 60")

    student.page.get_by_label("Second model").select_option("")
    student.page.get_by_label("First model").select_option(label="Training set of 80")
    expect(student(".replay-curves thead")).to_have_text("At this stepTraining set of 80")
    expect(counter).to_have_text("Step 15 of 60")
    assert len(fetched(student)) == 2

    student.type("steps", "40").until()
    student("#replay").scroll_into_view_if_needed()
    expect(counter).to_have_text("Step 0 of 40")
    expect(student(".replay-curves thead")).to_have_text("At this stepTraining set of 80")


def test_the_boundary_bends_and_parts_the_two_tints(visit, origin):
    student = watching(visit, origin + MOONS)
    boundaries = student(".replay .boundary")
    start = [path.get_attribute("d") for path in boundaries.all()]
    student(".replay input").press("End")
    end = [path.get_attribute("d") for path in boundaries.all()]
    assert start[0] == start[1]
    assert len({start[0], *end}) == 3
    # The upper moon is blue and the lower one orange, so the picture is the right way up.
    top, bottom = student(".replay canvas").first.evaluate(
        "c => [0, c.height - 1].map(y => c.getContext('2d').getImageData(21, y, 1, 1).data[0])"
    )
    assert top < 100 < bottom


@pytest.mark.parametrize("lab", [DIGITS + "&lang=zh", MOONS, GATE])
def test_it_passes_axe_in_both_themes_and_fits_a_small_phone(visit, origin, lab):
    student = watching(visit, origin + lab)
    student(".replay input").press("End")
    for scheme, width, height in [("light", 1280, 800), ("dark", 360, 640)]:
        student.page.emulate_media(color_scheme=scheme)
        student.page.set_viewport_size({"width": width, "height": height})
        student("#replay").evaluate("section => section.scrollIntoView()")
        assert student.violations("#replay") == []
        assert not student.scrolls_sideways()
        expect(student(".replay-transport")).to_be_in_viewport(ratio=0.99)
        student(".replay-transport .primary").click(trial=True)


def test_a_lab_without_replays_has_no_tab_and_a_player_mounted_there_says_why(visit, origin):
    student = visit().expect_error("409").open(origin + LINE).until()
    expect(student("#replay-tab")).to_be_hidden()
    run = next(r.url for r in student.requests if "/view?" in r.url).split("/")[-2]
    student.page.evaluate(
        """async (run) => {
          const { mountReplay } = await import("/static/js/components/replay/player.js");
          const container = document.createElement("div");
          document.querySelector("main").prepend(container);
          mountReplay(container).show(run, { rows: [0], choose: false });
        }""",
        run,
    )
    expect(student(".replay-status")).to_contain_text("no training that can be watched")
