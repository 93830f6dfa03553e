"""Pinning a run, sweeping a setting, and taking results away."""

import csv
import io
import json
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests.browser.visitor import DIGITS


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_a_pinned_run_stays_on_the_chart_with_the_changes_listed_and_the_link_holds_both(
    visit, origin
):
    lecturer = visit(origin + DIGITS).until()
    first = [trace["y"] for trace in lecturer.traces()]

    lecturer.button("Pin").click()
    lecturer.until().type("test_flips", "6").until()

    assert [t["y"] for t in lecturer.traces() if "(pinned)" in (t["name"] or "")] == first
    expect(lecturer("#comparison li")).to_contain_text(["pinned 1 → now 6"])
    assert visit(lecturer.page.url).until().numbers() == lecturer.numbers()

    lecturer.button("Unpin").click()
    assert len(lecturer.until().traces()) == len(first)
    assert "view.pin" not in lecturer.query


def test_the_defaults_can_be_the_pinned_run(visit, origin):
    student = visit(origin + DIGITS + "&view.pin=").until()
    expect(student("#comparison li")).to_have_count(3)
    assert student.query["view.pin"] == ""


def test_a_sweep_gives_one_curve_and_one_csv_and_lives_in_the_link(visit, origin):
    lecturer = visit(origin + DIGITS).until()
    lecturer.button("Sweep").click()
    lecturer.page.get_by_label("Setting to sweep").select_option("test_flips")
    values = lecturer.page.get_by_label("Values, with commas")
    for typed, objection in [("3", "from 2 to 12"), ("0, 99", "from 0 to 16")]:
        values.fill(typed)
        values.press("Enter")
        expect(lecturer("#sweep-error")).to_contain_text(objection)

    values.fill("12，0, 4")
    values.press("Enter")
    expect(lecturer("#sweep-csv")).to_be_visible()
    expect(lecturer("#sweep-csv")).to_be_enabled()

    curve = lecturer.traces("#sweep")[0]
    assert curve["x"] == [0, 4, 12]
    assert curve["y"][0] > curve["y"][-1]
    rows = table(lecturer.download(lecturer("#sweep-csv")))
    assert [row["test_flips"] for row in rows] == ["0", "0", "4", "4", "12", "12"]
    assert lecturer.query["view.sweep"] == "test_flips=0,4,12"
    assert visit(lecturer.page.url).until().traces("#sweep") == lecturer.traces("#sweep")

    lecturer.button("Remove the sweep").click()
    expect(lecturer.until()("#sweep")).to_be_hidden()
    assert "view.sweep" not in lecturer.query


def test_every_download_holds_the_run_and_the_report_opens_offline(visit, origin, tmp_path):
    student = visit(origin + DIGITS, color_scheme="dark").until()
    files = {}
    for kind in ("png", "svg", "csv", "json", "html"):
        student("#downloads summary").click()
        files[kind] = student.download(student(f"#downloads [data-format={kind}]"))

    assert files["png"].startswith(b"\x89PNG")
    assert int.from_bytes(files["png"][16:20]) == 2400
    assert student("#lead h2").inner_text() in "".join(ElementTree.XML(files["svg"]).itertext())
    run = json.loads(files["json"])
    assert run["result"]["findings"][0] == student("#finding").inner_text()
    scores = [row["test_accuracy"] for row in run["result"]["rows"]]
    assert [float(row["test_accuracy"]) for row in table(files["csv"])] == scores

    report = tmp_path / "report.html"
    report.write_bytes(files["html"])
    reader = visit(report.as_uri(), offline=True)
    expect(reader(".js-plotly-plot .point").first).to_be_visible()
    expect(reader("body")).to_contain_text(run["result"]["findings"][0])


def test_a_sweep_that_the_server_refuses_leaves_the_run_standing(visit, origin):
    moons = "dataset=moons&methods=standard&repeats=1&updates=20&train_size=50"
    address = f"{origin}/lab/adversarial?{moons}&view.sweep=labelled=10,500"
    student = visit().expect_error("422").open(address)
    expect(student.until()("#sweep-status")).to_contain_text("50")
    expect(student("#failure")).to_be_hidden()
