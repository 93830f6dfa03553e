"""Touching trained models, in each lab."""

import time

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, LINE, PHONE, centre

ATTACKS = "/lab/adversarial?repeats=2&updates=300&methods=standard,pgd&attack=pgd"


def at_the_probe(visit, url, **options):
    student = visit(url, **options).until()
    assert not [request for request in student.requests if "/probe?" in request.url]
    student.tab("probe")
    expect(student(".answer .card").first).to_be_visible()
    return student


def asks_about(inked):
    def matches(request):
        pixels = request.post_data_json["input"]["pixels"] if "/probe?" in request.url else []
        return {place for place, shade in enumerate(pixels) if shade} == set(inked)

    return matches


def drag(student, *places):
    """One stroke, whose pointer reports only these cells, as a quick one does."""
    student(".pad").scroll_into_view_if_needed()
    first, *others = (centre(student(".pad button").nth(place)) for place in places)
    student.page.mouse.move(**first)
    student.page.mouse.down()
    for point in others:
        student.page.mouse.move(**point)
    student.page.mouse.up()


def inked(student):
    states = student(".pad button").evaluate_all("cells => cells.map(cell => cell.ariaPressed)")
    return {place for place, pressed in enumerate(states) if pressed == "true"}


def asked_models(student):
    return student(".answer option:checked").all_text_contents()


def test_a_clicked_point_shows_that_models_mistakes(visit, origin):
    student = visit(origin + LINE).until()
    row = student("#lead .js-plotly-plot").evaluate(
        "plot => plot.data.find(trace => trace.meta?.rows).meta.rows[0]"
    )

    student.page.mouse.click(**centre(student("#lead .trace:has(.point) .point").first))

    expect(student(".answer select").last).to_have_value(str(row))
    expect(student(".answer").last).to_contain_text("Mistakes on")
    expect(student("#probe-title")).to_be_in_viewport()


def test_a_typed_review_shows_each_words_pull_and_marks_unseen_words(visit, origin):
    student = at_the_probe(visit, origin + LINE)
    student("#probe textarea").fill("The soup was tasty <i>xylophone</i>")

    answer = student(".answer").first
    expect(answer.locator(".passage")).to_have_text(["The soup was tasty <i>xylophone</i>"])
    expect(answer.locator(".unseen", has_text="xylophone")).to_be_visible()
    expect(answer.locator(".positive", has_text="tasty")).to_be_visible()

    student("#probe-add").click()
    expect(student(".answer .passage")).to_have_count(3)


def test_a_digit_can_be_drawn_by_finger(visit, origin):
    student = at_the_probe(visit, origin + DIGITS, **PHONE)
    before = student(".answer .bars").last.inner_text()
    student.button("Clear").tap()
    student(".pad").scroll_into_view_if_needed()
    stroke = [14, 22, 30, 38, 46, 54]
    points = [centre(student(".pad button").nth(place)) for place in stroke]
    screen, start = student.page.context.new_cdp_session(student.page), time.time()

    with student.page.expect_request(asks_about(stroke)):
        kinds = ["touchStart", *["touchMove"] * (len(stroke) - 1), "touchEnd"]
        for step, kind in enumerate(kinds):
            # The times make it a flick, however slow the machine. The next tap must still count.
            touch = {"touchPoints": points[step : step + 1], "timestamp": start + step / 100}
            screen.send("Input.dispatchTouchEvent", {"type": kind, **touch})
    expect(student(".answer .bars").last).not_to_have_text(before, use_inner_text=True)

    student.button("Erase").tap()
    expect(student.button("Erase")).to_have_attribute("aria-pressed", "true")
    with student.page.expect_request(asks_about(stroke[1:])):
        student.page.touchscreen.tap(**centre(student(".pad button").nth(stroke[0])))


def test_a_digit_can_be_drawn_by_keyboard(visit, origin):
    student = at_the_probe(visit, origin + DIGITS)
    expect(example := student.page.get_by_text("The example is a test image")).to_be_visible()
    student.button("Clear").press("Enter")
    expect(example).to_be_hidden()
    keys = ["Shift+Tab", "ArrowUp", "ArrowRight", "ArrowDown", "Space", "ArrowDown", "Enter"]
    with student.page.expect_request(asks_about([9, 17])):
        for key in keys:
            student.page.keyboard.press(key)
    expect(student(".answer").first.locator(".bars li")).to_have_count(10)


def test_dragging_epsilon_flips_the_standard_model_while_the_robust_one_holds(visit, origin):
    student = at_the_probe(visit, origin + ATTACKS)
    standard, robust = (student(".answer").nth(place).locator(".caption") for place in (0, 1))
    slider = student("#probe [data-setting=epsilon] [type=range]")
    slider.scroll_into_view_if_needed()
    box, top = slider.bounding_box(), float(slider.get_attribute("max"))
    inked = student(".answer").first.locator(".pixels").nth(1).locator("rect")

    def drag_to(epsilon):
        thumb = 16  # its centre stops half its width short of each end
        x = box["x"] + thumb / 2 + (box["width"] - thumb) * epsilon / top
        student.page.mouse.move(x, box["y"] + box["height"] / 2, steps=5)

    drag_to(0.15)
    student.page.mouse.down()
    drag_to(0)
    expect(inked).to_have_count(0)
    expect(standard).not_to_contain_text("Fooled")

    drag_to(0.15)
    student.page.mouse.up()
    expect(slider).to_have_value("0.15")
    expect(standard).to_contain_text("Fooled")
    expect(robust).to_contain_text("Holds")
    assert inked.count() > 20


def test_a_drag_always_draws_and_a_flick_leaves_a_whole_line(visit, origin):
    student = at_the_probe(visit, origin + DIGITS)
    student.button("Clear").click()
    drag(student, 9, 25, 30, 54, 49)
    drag(student, 9, 14)
    assert inked(student) == {*range(9, 15), 17, *range(25, 31), 38, 46, *range(49, 55)}

    student.button("Erase").click()
    student.button("Clear").click()
    drag(student, 3, 59)
    assert inked(student) == set(range(3, 64, 8))


def test_a_drawing_is_made_like_handwriting_and_outlives_changes_with_its_models(visit, origin):
    student = at_the_probe(visit, origin + "/lab/sample-size?repeats=1&dataset=handwritten")
    student.button("Clear").click()
    drag(student, 14, 54)
    best = student(".answer").nth(1)
    expect(best).to_contain_text("Reads it as 1")
    expect(best.locator(".picture-block small")).to_have_text(["You drew", "It reads"])
    student("#probe-add").click()
    student(".answer select").last.select_option(label="Training set of 80")
    models, line = asked_models(student), range(14, 55, 8)

    with student.page.expect_request(asks_about(line)):
        student.type("test_flips", "3")("#probe").scroll_into_view_if_needed()
    assert (inked(student), asked_models(student)) == (set(line), models)

    student.field("sizes").locator("button", has_text="80").click()
    expect(student("#dropped")).to_contain_text("This run has no “Training set of 80”")
    student.button("Undo").click()
    expect(student(".answer option:checked")).to_have_text(models)

    student.button("Back to the example").click()
    assert inked(student) != set(line)


def test_a_review_and_added_models_outlive_a_change_of_axis_scale(visit, origin):
    student = at_the_probe(visit, origin + LINE)
    student("#probe textarea").fill("Zesty soup")
    student("#probe-add").click()
    expect(student(".answer .passage")).to_have_text(["Zesty soup"] * 3)
    models = asked_models(student)

    with student.page.expect_response("**/probe?*"):
        student.field("scale").locator("select").select_option("linear")
        student("#probe").scroll_into_view_if_needed()
    expect(student(".answer .passage")).to_have_text(["Zesty soup"] * 3)
    assert asked_models(student) == models


@pytest.mark.usefixtures("mirror")
def test_the_parts_add_up_to_the_answer_in_one_colour_for_each_class(visit, origin):
    query = "dataset=real_reviews&repeats=1&models=mlp&sizes=32,256&mixture_sizes=256"
    student = at_the_probe(visit, f"{origin}/lab/line?{query}&mixture_models=bow_logreg", **PHONE)
    student("#probe textarea").fill("It was okay, not great, not bad at all")
    expect(student(".answer .sum")).to_have_count(2)
    for answer in student(".answer").all():
        expect(answer.locator(".sum li").first).to_contain_text("Prior")
        figures = answer.locator(".sum li > :last-child").all_inner_texts()
        *parts, total = (float(figure.replace("−", "-")) for figure in figures)
        assert sum(parts) == pytest.approx(total, abs=0.005 * len(figures))
        expect(answer.locator(".card > strong")).to_contain_text(
            ["Negative", "Positive"][total > 0]
        )

    def colours(selector, side):
        return answer.locator(selector).evaluate_all(
            f"all => all.map(n => getComputedStyle(n).{side})"
        )

    negative, positive = colours(".bars:not(.sum) i", "backgroundColor")
    assert set(colours(".word.positive", "borderBottomColor")) == {positive}
    assert set(colours(".word.negative", "borderBottomColor")) == {negative} != {positive}
    expect(answer.locator(".key")).to_contain_text("Positive reviewNegative review")
    answer.locator(".word", has_text="great").tap()
    expect(answer.locator(".told")).to_contain_text("towards “Positive review”")
    assert not student.scrolls_sideways()


def test_unknown_words_get_no_verdict_and_known_ones_are_on_offer(visit, origin):
    student = at_the_probe(visit, origin + ATTACKS + "&dataset=toy_reviews")
    fragile, review = student(".answer").first, student("#probe textarea")
    review.fill("This restaurant is horrible, never again")
    expect(fragile).to_contain_text("The model knows none of these words")
    expect(fragile.locator(".good")).to_have_count(0)

    fragile.get_by_role("button", name="bland").click()
    expect(review).to_have_value("This restaurant is horrible, never again bland")
    expect(fragile.locator(".bars")).to_be_visible()

    review.fill("The soup was “tasty”… ‘fresh’")
    expect(fragile.locator(".passage")).to_contain_text("fresh")
    expect(fragile.locator(".unseen")).to_have_count(0)

    student.type("epsilon", "0.5")
    expect(student("#probe [data-setting=epsilon] [type=range]")).to_have_value("0.5")
    expect(review).to_have_value("The soup was “tasty”… ‘fresh’")


def test_every_column_attacks_one_image_and_agrees_with_the_gallery(visit, origin):
    student = at_the_probe(visit, origin + ATTACKS)
    expect(student(".answer .caption")).to_have_text(
        student("#examples .caption").all_text_contents()
    )

    student("#probe-add").click()
    expect(student(".answer option:checked").last).to_contain_text("repeat 1")
    clean = student(".answer .picture-block:first-child svg")
    expect(clean).to_have_count(3)
    assert len({image.inner_html() for image in clean.all()}) == 1


def test_labels_under_small_pictures_stay_whole_on_a_phone(visit, origin):
    student = at_the_probe(
        visit, origin + ATTACKS, **PHONE | {"viewport": {"width": 360, "height": 640}}
    )
    lines = student(".answer .picture-block small").last.evaluate(
        "label => { const range = new Range(); range.selectNodeContents(label);"
        "return [label.textContent, range.getClientRects().length]; }"
    )
    assert lines == ["Attacked", 1]
    assert not student.scrolls_sideways()
