"""Finding a model, and reading its numbers."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import LINE, PHONE

LONG_NAME = "a_model_with_a_name_that_goes_on_and_on_without_any_space_at_all_" * 2
TABLE = f"Model,ID,OOD\nweak,60,40\nfair,80,61\nnearly,99.99,95\n{LONG_NAME},100,96\n"


def found(student, text):
    student("#table input").fill(text)
    return student("#table tbody tr").all_text_contents()


@pytest.mark.usefixtures("mirror")
def test_a_model_is_found_as_people_write_it_and_comes_into_view(visit, origin):
    student = visit(origin + "/lab/model-table", **PHONE).until()
    label = student("#lead .annotation")
    for typed, name in ("ResNet-50", "resnet50."), ("ViT-L/14", "ViT-L-14"), ("Coca", "coca"):
        student("#finder input").fill(typed)
        expect(label).to_contain_text(name)
        expect(label).to_contain_text("points from the line")

    student.tab("table")("#table input").fill("")
    heading = student("#table th button").get_by_text("ID accuracy", exact=True)
    heading.click()
    heading.click()
    weakest = student("#table td span").first.inner_text().strip()
    student("#finder input").fill(weakest)
    expect(label).to_contain_text(weakest)


def test_search_matches_the_names_and_numbers_that_the_page_prints(visit, origin):
    student = visit(origin + LINE.replace("16,64,256", "16,64,1024")).until().tab("table")
    assert ["100% Critics" in row for row in found(student, "100% C")] == [True]
    assert ["90% Everyday + 10% Critics" in row for row in found(student, "90%everyday")] == [True]
    assert len(found(student, "1,024")) == 2
    assert len(found(student, "bayes 1,024")) == 1
    assert "A=1" not in "".join(found(student, ""))

    query = "repeats=1&steps=100&methods=none,learned_mixin_h&entropy_weights=0.03,0.3"
    student.open(f"{origin}/lab/debias?{query}").until().tab("table")
    assert len(found(student, "0.3")) == 1
    assert found(student, "w = 0.3") == found(student, "0.3")


def test_an_upload_shows_its_fit_and_its_numbers_on_a_phone(visit, origin, http):
    upload = http.post("/api/v1/datasets?kind=accuracies&share_rows=1", content=TABLE).json()
    student = visit(f"{origin}/lab/model-table?dataset={upload['id']}", **PHONE).until()
    fit = http.post("/api/v1/experiments/model-table/runs?wait=60", json={"dataset": upload["id"]})
    slope = fit.json()["result"]["summary"]["slope"]
    student("#lead").get_by_label("References").check()
    expect(student("#lead figcaption")).to_contain_text(f"slope a = {slope:.3f} and intercept b =")
    places = student.traces()[-1]["x"]
    assert places == sorted(set(places))
    expect(student("#lead .xtick").last).to_have_text("100%")

    for tab in "data", "table":
        assert not student.tab(tab).scrolls_sideways()
    for accuracy in student("#table tbody tr").last.locator("td.figure").all()[:2]:
        box = accuracy.bounding_box()
        assert box["x"] + box["width"] <= PHONE["viewport"]["width"]
