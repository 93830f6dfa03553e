"""Pinning a run, and taking results away."""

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
