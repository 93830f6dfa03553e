"""Running a grid on the lab page."""

from playwright.sync_api import expect

from tests.browser.visitor import DIGITS


def test_a_grid_of_two_kinds_of_setting_is_drawn_saved_and_kept_in_the_link(visit, origin):
    lecturer = visit(origin + DIGITS).until()
    lecturer.button("Compare").click()
    lecturer.page.get_by_label("Setting to vary").select_option("test_flips")
    lecturer.page.get_by_label("Numbers, with commas").fill("4, 0")
    lecturer.page.get_by_label("Second setting").select_option("sizes")
    lecturer.button("Run the comparison").click()
    expect(lecturer("#grid-error")).to_contain_text("at least two different values")

    lecturer("#grid-form .field .removable").last.click()
    lecturer.button("Run the comparison").click()
    expect(lecturer("#grid tbody tr")).to_have_count(6)
    lecturer.until()
    assert lecturer.query["view.grid"] == "test_flips=4,0"
    assert lecturer.query["view.by"] == "sizes=20,80;20"
    assert lecturer.traces("#grid")[0]["x"] == ["0", "4"]
    assert rb"\begin{tabular*}" in lecturer.download(lecturer.button("LaTeX"))

    lecturer.page.get_by_label("Score to compare").select_option("train_accuracy")
    expect(lecturer("#grid thead")).to_contain_text("Training accuracy")
    table = lecturer.until()("#grid table").inner_text()
    assert lecturer.violations("#grid") == []
    assert visit(lecturer.page.url).until()("#grid table").inner_text() == table

    lecturer.button("Remove the comparison").click()
    expect(lecturer("#grid")).to_be_hidden()
    assert not {"view.grid", "view.by", "view.score"} & set(lecturer.until().query)


def test_a_sweeps_link_opens_as_a_grid_that_concludes_only_at_the_end(visit, origin):
    student = visit()
    with student.page.expect_response("**/grids?*") as first:
        student.open(origin + DIGITS + "&view.sweep=test_flips=0,4,12")
    assert "planned=3" in first.value.url
    expect(student.until()("#grid-headline")).not_to_contain_text("So far")
    curve = student.traces("#grid")[-1]
    assert (curve["x"], student.query["view.grid"]) == ([0, 4, 12], "test_flips=0,4,12")
    rows = student.download(student("#grid [data-file='rows.csv']")).decode().splitlines()
    assert [row.split(",")[0] for row in rows] == ["test_flips", "0", "0", "4", "4", "12", "12"]


def test_a_grid_that_the_server_refuses_leaves_the_run_standing(visit, origin):
    student = visit().expect_error("422").open(origin + DIGITS + "&view.grid=<b>colour=1,2")
    expect(student.until()("#grid-status")).to_have_text("There is no setting called <b>colour.")
    expect(student("#failure")).to_be_hidden()
