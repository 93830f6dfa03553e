"""Touching trained models, in each lab."""

from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, LINE, PHONE, centre


def at_the_bench(visit, url, **options):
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
    student = at_the_bench(visit, origin + LINE)
    student("#probe textarea").fill("The soup was tasty <i>xylophone</i>")

    answer = student(".answer").first
    expect(answer.locator(".passage")).to_have_text(["The soup was tasty <i>xylophone</i>"])
    expect(answer.locator(".unseen", has_text="xylophone")).to_be_visible()
    expect(answer.locator(".positive", has_text="tasty")).to_be_visible()

    student("#probe-add").click()
    expect(student(".answer .passage")).to_have_count(3)


def test_a_digit_can_be_drawn_by_finger(visit, origin):
    student = at_the_bench(visit, origin + DIGITS, **PHONE)
    before = student(".answer .bars").last.inner_text()
    student.button("Clear").tap()
    student(".pad").scroll_into_view_if_needed()
    stroke = [14, 22, 30, 38, 46, 54]
    points = [centre(student(".pad button").nth(place)) for place in stroke]
    screen = student.page.context.new_cdp_session(student.page)

    with student.page.expect_request(asks_about(stroke)):
        for step, point in enumerate(points):
            kind = "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(student(".answer .bars").last).not_to_have_text(before, use_inner_text=True)

    with student.page.expect_request(asks_about(stroke[1:])):
        student.page.touchscreen.tap(**points[0])


def test_a_digit_can_be_drawn_by_keyboard(visit, origin):
    student = at_the_bench(visit, origin + DIGITS)
    student.button("Clear").press("Enter")
    keys = ["Shift+Tab", "ArrowUp", "ArrowRight", "ArrowDown", "Space", "ArrowDown", "Enter"]
    with student.page.expect_request(asks_about([9, 17])):
        for key in keys:
            student.page.keyboard.press(key)
    expect(student(".answer").first.locator(".bars li")).to_have_count(10)


def test_dragging_epsilon_flips_the_standard_model_while_the_robust_one_holds(visit, origin):
    address = "/lab/adversarial?repeats=1&updates=300&methods=standard,pgd"
    student = at_the_bench(visit, origin + address)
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
