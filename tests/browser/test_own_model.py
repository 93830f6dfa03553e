"""A model of one's own in the lab and in a class, and what the page gives to take away."""

import io
import json
import struct
import zlib
from xml.etree import ElementTree

import numpy as np
from playwright.sync_api import expect

from shiftlab.engine.requests import links
from tests.browser.visitor import PHONE
from tests.labs.line.own_model import LESSON, SMALL, predictions
from tests.teaching.classroom.hall import start, upload

NAME = "<img src=x> net"


def send(visitor, text):
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": text.encode()}
    visitor(".entry-steps [type=file]").set_input_files(file)
    visitor.button("Score my model").click()


def test_a_model_goes_onto_the_chart_and_into_the_downloads_but_not_into_a_shared_link(
    origin, visit
):
    student = visit(f"{origin}/lab/line?{links.write(SMALL)}").until().tab("entry")
    student.expect_error("422")
    file = predictions(student.download(student.button("Download the texts")))
    student("#entry [type=text]").fill(NAME)
    send(student, file.replace("good", "nice", 1))
    expect(student("#entry .error")).to_contain_text("“nice”")
    send(student, file)
    expect(student("#entry h3")).to_have_text(NAME)
    expect(student("#lead .textpoint").last).to_have_text(NAME)
    student.until()
    id, link = student.query["view.entry"], student("#entry-link").input_value()
    assert student.violations("#entry", grave=True) == []

    def download(format):
        student("#downloads summary").click()
        return student.download(student(f"[data-format='{format}']"))

    student.field("scale").locator("select").select_option("linear")
    student.page.wait_for_url("**scale=linear**")
    expect(student.until()("#lead")).to_contain_text(NAME)
    student.tab("table")("#table input").fill("<img")
    expect(student("#table tbody td:first-child")).to_have_text([NAME])
    student("#table input").clear()
    assert NAME in download("csv").decode().splitlines()[-1]
    assert NAME in json.dumps(json.loads(download("ipynb"))["cells"])
    assert download("fit.csv").startswith(b"id_test,ood_test,scale,slope")
    picture = ElementTree.fromstring(download("column.svg"))
    assert (picture.get("width"), picture.get("viewBox").split()[2]) == ("3.25in", "312")
    texts = [text for text in picture.findall(".//{*}text") if "".join(text.itertext())]
    pixels = [float(text.get("style").split("font-size: ")[1].split("px")[0]) for text in texts]
    assert min(pixels) * 72 / 96 >= 7
    png, resolution = download("column.png"), b"pHYs" + struct.pack(">IIB", 23622, 23622, 1)
    assert struct.unpack(">I", png[16:20]) == (3.25 * 600,)
    assert png[37:54] == resolution + struct.pack(">I", zlib.crc32(resolution))
    weights = student.download(student.tab("probe")("#probe .weights").first)
    assert "W0" in np.load(io.BytesIO(weights))

    student.tool("Share")
    expect(student("#share-run")).not_to_have_value("")
    assert id not in student("#share-lab").input_value() + student("#share-run").input_value()

    student.open(link.replace("127.0.0.1", "class.test")).until()
    expect(student("#lead .textpoint").last).to_have_text(NAME)
    student.type("unseen_share", "90")
    expect(student("#dropped")).to_contain_text("left the chart")
    student.until()
    assert "view.entry" not in student.query
    expect(student("#lead")).not_to_contain_text(NAME)
    student.button("Undo").click()
    expect(student("#lead .textpoint").last).to_have_text(NAME)


def test_a_student_reaches_a_goal_with_a_model_of_their_own(origin, http, visit):
    host = start(http, upload(http, LESSON))
    host.do("PATCH", body={"step": 1})
    token = host.join().about["token"]
    phone = visit(f"{origin}/join/{host.code}#{token}", **PHONE)
    phone.button("Or use a model of your own").tap()
    busy = {"status": 429, "headers": {"retry-after": "1"}, "json": {"detail": "Busy."}}
    phone.expect_error("429").page.route("**/entries?*", lambda r: r.fulfill(**busy), times=1)
    send(phone, predictions(phone.download(phone.button("Download the texts"))))
    expect(phone("#own-model .reached")).to_contain_text("Goal reached")
    expect(phone(".receipt[data-tone=saved]")).to_be_attached()
    assert not phone.scrolls_sideways()

    projector = visit(f"{origin}/host/{host.code}#{host.about['host_key']}")
    expect(projector(".goal-chart circle.own.reached")).to_have_count(1)
