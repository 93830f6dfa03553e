"""A change keeps every choice that still applies, says what it dropped, and can be undone."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import DIGITS, LINE, query_of
from tests.data.uploads.files import REVIEWS, as_csv

MIXTURES = [{"A": 0.8, "C": 0.2}]
MODELS = "model,id,ood\nalpha,70,50\nbeta,80,62\ngamma,90,75\ndelta,85,66\n"


def upload(http, kind, content):
    query = {"kind": kind, "filename": "ours.csv"}
    return http.post("/api/v1/datasets", params=query, content=content).json()["id"]


def choose(visitor, name, value):
    visitor.field(name).locator("select").select_option(value)
    return visitor.until()


def ask(visitor, preset):
    link = visitor(f"[data-preset={preset}]:visible").first
    if not link.count():
        visitor("#presets summary").click()
    link.click()
    expect(link).to_have_attribute("aria-current", "true")
    return visitor.until()


def undo(visitor):
    visitor.button("Undo").click()
    expect(visitor("#dropped")).to_be_hidden()
    return visitor.until()


def test_a_preset_keeps_a_links_hidden_settings_and_those_it_must_change_can_be_restored(
    visit, origin
):
    link = DIGITS + "&test_flips=4&view.controls=hidden,dataset&view.title=Week+3"
    student = visit(origin + link).until()
    opened = student.query
    expect(student("#fixed li")).to_contain_text(
        ["Repeats 1", "test images 4", "Training steps 60"]
    )

    ask(student.tab("explanation"), "noiseless-test")

    assert student.query.items() >= {"steps": "60", "sizes": "20,80", "test_flips": "0"}.items()
    expect(student("#dropped li")).to_have_text(["“Flipped pixels in test images” is no longer 4."])
    assert undo(student).query == opened | {"view.tab": "explanation"}
    ask(student, "noiseless-test").button("Reset").click()
    assert student.until().query == opened | {"view.tab": "explanation"}


@pytest.mark.usefixtures("mirror")
def test_a_preset_keeps_an_upload_if_it_can_and_else_leaves_it_in_the_list(visit, origin, http):
    table = upload(http, "accuracies", MODELS)
    lecturer = visit(f"{origin}/lab/model-table?dataset={table}").until().expect_error("422")

    assert ask(lecturer, "linear").query["dataset"] == table
    expect(lecturer("#dropped")).to_be_hidden()

    assert "dataset" not in ask(lecturer, "renditions").query
    expect(lecturer("#dropped")).to_contain_text("is no longer ours.csv")
    expect(lecturer.field("dataset").locator("option")).to_contain_text(["ours.csv"])
    assert undo(lecturer).query["dataset"] == table


def test_a_question_is_asked_of_an_upload_whose_link_has_only_the_controls_that_were_offered(
    visit, origin, http
):
    table = upload(http, "texts", as_csv("text,label,source", REVIEWS))
    lecturer = visit(f"{origin}/lab/line?dataset={table}&repeats=1").until()

    ask(lecturer.tab("explanation"), "dilution")
    assert lecturer.query["dataset"] == table
    assert {"cafe": 0.25, "hotel": 0.75} in json.loads(lecturer.query["mixtures"])
    lecturer.page.reload()
    expect(lecturer("h1")).to_have_text("Does a poorer source dilute a good one?")

    lecturer.until().tool("Share").page.get_by_label("Show only some of the controls").check()
    lecturer("#share-controls [value=dataset]").uncheck()
    controls = query_of(lecturer("#share-lab").input_value())["view.controls"]
    assert controls == "train_source,test_source,scale"


def test_reset_returns_to_the_links_values_even_after_a_reload(visit, origin):
    student = visit(f"{origin}{DIGITS}&test_flips=4&view.title=Week+3").until()
    opened = student.query
    expect(student("#reset")).to_be_hidden()

    with student.page.expect_request("**/runs?*"):
        student.type("test_flips", "2")
    student.page.reload()
    student.until().button("Reset").click()

    expect(student("#reset")).to_be_hidden()
    assert student.query == opened


@pytest.mark.usefixtures("mirror")
def test_a_typed_in_model_outlives_a_question_and_leaves_whole_with_its_table(visit, origin, http):
    own = {"own_name": "Mine", "own_id_accuracy": "0.8", "own_ood_accuracy": "0.4"}
    lecturer = visit(f"{origin}/lab/model-table?{urlencode(own)}").until()

    for preset in ("by-data", "own-model"):
        assert ask(lecturer.tab("explanation"), preset).query.items() >= own.items()

    lecturer.button("Use your own data…").click()
    lecturer.choose_files({"ours.csv": MODELS.encode()})
    expect(lecturer.use_data()("#dropped")).to_contain_text("“Its name” is no longer Mine.")
    assert not lecturer.until().query.keys() & own.keys()


def test_hand_made_mixtures_outlive_a_change_of_the_test_source(visit, origin):
    student = visit(f"{origin}{LINE}&mixtures={json.dumps(MIXTURES)}").until()

    choose(student, "test_source", "D")

    assert json.loads(student.query["mixtures"]) == MIXTURES
    expect(student("#dropped")).to_be_hidden()


def test_a_presets_settings_and_question_outlive_a_change_of_the_digits(visit, origin):
    student = ask(visit(origin + DIGITS).until(), "wider-shift")
    question = student("h1").inner_text()

    student.type("repeats", "1")
    choose(student, "dataset", "handwritten")

    assert student.query["train_shift"] == "2"
    expect(student("h1")).to_have_text(question)
    student.page.reload()
    expect(student.until()("h1")).to_have_text(question)
    student.type("train_shift", "1").until()
    expect(student("h1")).not_to_have_text(question)


@pytest.mark.usefixtures("mirror")
def test_other_data_keeps_what_fits_it_and_says_that_a_sweep_no_longer_matters(visit, origin):
    address = LINE.replace("16,64,256", "16,64,2000").replace("400", "100")
    lecturer = (
        visit(origin + address + "&view.sweep=unseen_share=0,0.5").until().expect_error("422")
    )
    before = lecturer.query

    choose(lecturer, "dataset", "real_reviews")

    assert lecturer.query["test_size"] == "100"
    assert "sizes" not in lecturer.query
    expect(lecturer("#dropped li")).to_contain_text(["is no longer 16, 64, 2000."])
    expect(lecturer("#grid-headline")).to_contain_text("has no effect")
    assert undo(lecturer).query == before
    assert lecturer.traces("#grid")[0]["x"] == [0, 0.5]


@pytest.mark.usefixtures("mirror")
def test_a_search_that_finds_nothing_in_a_new_table_is_cleared(visit, origin):
    lecturer = visit(origin + "/lab/model-table").until()
    lecturer.page.get_by_label("Find in the chart").fill("convnext")
    lecturer.button("Use your own data…").click()
    lecturer.choose_files({"ours.csv": MODELS.encode()})
    lecturer.use_data()

    expect(lecturer("#dropped")).to_contain_text("The search for “convnext” finds nothing here")
    expect(lecturer.until()("#table tbody tr")).to_have_count(4)
    expect(lecturer("#lead .point[style*='opacity: 0.1;']")).to_have_count(0)
    expect(undo(lecturer).page.get_by_label("Find in the chart")).to_have_value("convnext")


def test_the_report_holds_the_pin_the_sweep_and_the_questions_on_screen(visit, origin, tmp_path):
    view = "&view.pin=repeats=1%26steps=60%26sizes=20,80&view.sweep=hidden=4,8&view.question=<Why>"
    lecturer = visit(f"{origin}{DIGITS}&test_flips=0&view.preset=noiseless-test{view}").until()
    lecturer("#downloads summary").click()
    file = tmp_path / "report.html"
    file.write_bytes(lecturer.download(lecturer("#downloads [data-format=html]")))

    reader = visit(file.as_uri(), offline=True)

    expect(reader("h1")).to_have_text("What if the test images have no noise?")
    expect(reader(".asked")).to_have_text("<Why>")
    expect(reader("main")).to_contain_text("Flipped pixels in test images: pinned 1 → now 0")
    for place, part in enumerate(["#lead", "#grid-charts > :first-child"]):
        drawn = reader.traces(f"figure:nth-of-type({place + 1})")
        assert [trace["y"] for trace in drawn] == [trace["y"] for trace in lecturer.traces(part)]
