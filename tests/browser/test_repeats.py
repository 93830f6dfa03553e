"""A finding with too few repeats to tell comes with a way to run more."""

from playwright.sync_api import expect

FEW = "/lab/augmentation?dataset=handwritten&copies=8"


def test_an_unclear_finding_offers_more_repeats_unless_they_cannot_rise(visit, origin):
    student = visit(origin + FEW + '&transforms=[{"shift":1,"flips":0}]').until()
    expect(student("#finding")).to_contain_text("repeats", ignore_case=True)

    student(".headline").get_by_role("button", name="Run 9 repeats").click()

    assert student.until().query["repeats"] == "9"
    expect(student("#setting-repeats")).to_have_value("9")
    student.page.go_back()
    expect(student(".headline .more-repeats")).to_be_visible()
    student.open(student.page.url + "&view.controls=copies").until()
    expect(student(".more-repeats")).to_have_count(0)
