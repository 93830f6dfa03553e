"""Uploaded tables, and the real one with 1,387 rows."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_upload_dialog import above, give_role
from tests.browser.visitor import LINE, centre, in_class
from tests.serving import serve

MODELS = """\
模型;Clean;Blurred;Foggy
<b>甲</b>;91,0%;70,0%;61,0%
乙;85,0%;62,5%;50,5%
丙;80,0%;55,0%;47,0%
丁;72,0%;49,0%;38,0%
戊;64,0%;40,0%;33,0%
坏行;n/a;n/a;n/a
"""
SITES = ["<i>shop</i>", "%{x} & co"]
CARRY = """([bytes, name]) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
}"""


def drop(visitor, target, data, name):
    transfer = visitor.page.evaluate_handle(CARRY, [list(data), name])
    visitor(target).dispatch_event("drop", {"dataTransfer": transfer})


@pytest.mark.usefixtures("mirror")
def test_a_dropped_file_is_previewed_corrected_and_becomes_a_shared_chart(visit, origin):
    lecturer = visit(origin + "/lab/model-table").until()

    drop(lecturer, "h1", MODELS.encode("gbk"), "模型.csv")
    expect(lecturer("#upload-status")).to_have_text("Rows read from 模型.csv: 5.")
    expect(lecturer("#upload-preview tbody td").first).to_have_text("<b>甲</b>")
    expect(lecturer("#upload-warnings")).to_be_visible()
    lecturer("#upload [name=ood_column]").select_option("Foggy")
    expect(lecturer("#upload-comparison")).to_contain_text("61.0%")
    lecturer.use_data()
    lecturer.until().button("Share").click()
    expect(lecturer("#share")).to_be_visible()

    student = visit(lecturer("#share-lab").input_value()).until()
    assert student.traces() == lecturer.traces()
    expect(student("#lead .ytitle")).to_contain_text("Foggy")
    expect(student("#table tbody tr")).to_have_count(5)
    expect(student("#table")).to_contain_text("•••1")
    expect(lecturer("#table")).to_contain_text("<b>甲</b>")


def test_a_wrong_encoding_is_explained_and_can_be_put_right(visit, origin):
    lecturer = visit(origin + LINE).until().expect_error("422")
    lecturer.button("Use your own data…").click()
    expect(lecturer("#upload")).to_be_visible()
    rows = [
        f"第{n}条评论{'很好' if n % 2 else '很差'},{'好差'[n % 2]},{'甲乙'[n % 4 // 2]}"
        for n in range(200)
    ]
    drop(lecturer, "#drop", "\n".join(["text,label,source", *rows]).encode("gbk"), "评论.csv")
    expect(lecturer.button("Use this data")).to_be_enabled()

    lecturer("#upload [name=encoding]").select_option("utf-8")
    expect(lecturer("#upload-error")).not_to_be_empty()
    expect(lecturer.button("Use this data")).to_be_disabled()

    lecturer("#upload [name=encoding]").select_option("gb18030")
    expect(lecturer("#upload-preview")).to_contain_text("第0条评论很差")


def test_the_sample_texts_train_and_the_stored_run_outlives_its_upload(visit, tmp_path):
    with serve(tmp_path) as server:
        lecturer = visit(in_class(server.url) + LINE).until().expect_error("422")
        toy = lecturer.traces()
        lecturer.button("Use your own data…").click()
        lecturer.button("Try the sample file").click()
        lecturer.use_data()
        expect(lecturer.page).to_have_url(re.compile("dataset="))
        assert lecturer.until().traces() != toy
        lecturer.button("Share").click()
        expect(lecturer("#qr")).to_be_visible()
        link = lecturer("#share-run").input_value().partition("/r/")[2]

    (tmp_path / "uploads" / f"{lecturer.query['dataset']}.zip").unlink()
    with serve(tmp_path) as server:
        student = visit(f"{in_class(server.url)}/r/{link}").until().expect_error("409")
        assert student.numbers() == lecturer.numbers()


@pytest.mark.usefixtures("mirror")
def test_a_search_finds_models_in_the_table_and_on_the_chart(visit, origin):
    student = visit(origin + "/lab/model-table").until().tab("table")
    expect(student("#table")).to_contain_text("12 of 1387")

    student.page.get_by_label("Find in the chart").fill("ConvNeXt_Tiny")

    expect(student("#finder")).to_contain_text("Rows that match")
    names = student("#table td:first-child").all_inner_texts()
    assert 1 < len(names) < 12
    assert all("convnext_tiny" in name for name in names)
    expect(student("#lead .point[style*='opacity: 0.1;']")).to_have_count(1387 - len(names))

    student.page.get_by_label("Find in the chart").fill("")
    student("#table th").filter(has_text="Effective robustness").get_by_role("button").click()
    expect(student("#table td").first).to_contain_text("SigLIP")


def test_a_mark_shows_its_models_name_as_text_when_hovered(visit, origin, http):
    query = {
        "kind": "accuracies",
        "filename": "models.csv",
        "ood_column": "Blurred",
        "share_rows": True,
    }
    table = http.post("/api/v1/datasets", params=query, content=MODELS.encode()).json()
    student = visit(f"{origin}/lab/model-table?dataset={table['id']}").until()

    student.page.mouse.move(**centre(student("#lead .trace:has(.point) .point").first))

    expect(student("#lead .hovertext")).to_contain_text("<b>甲</b>")
    expect(student("#lead .hovertext")).to_contain_text("91.0%")


def test_dropped_texts_get_their_columns_chosen_and_become_a_shared_chart(visit, origin):
    lecturer = visit(origin + LINE).until().expect_error("422")
    verdicts = ["fine,+", "poor,-"]
    rows = [
        f"{SITES[n % 4 // 2]},Order {n} was {verdicts[n % 2]},{'xy'[n % 3 % 2]}" for n in range(400)
    ]

    drop(lecturer, "h1", "\n".join(["source,text,stars,label", *rows]).encode(), "orders.csv")
    expect(above(lecturer, "label")).to_have_value("label_column")
    give_role(lecturer, "stars", "label_column")
    expect(above(lecturer, "label")).to_have_value("")
    lecturer.use_data()
    lecturer.until().button("Share").click()
    expect(lecturer("#share")).to_be_visible()

    student = visit(lecturer("#share-lab").input_value()).until()
    assert student.numbers() == lecturer.numbers()
    titles = "".join(student("#lead :is(.xtitle, .ytitle)").all_text_contents())
    assert all(site in titles for site in SITES)
    expect(student("#table")).to_contain_text("100.0%")


def test_missing_public_data_is_explained_and_a_later_try_succeeds(visit, tmp_path, mirror):
    later = tmp_path / "mirror"
    with serve(tmp_path / "data", env={"SHIFTLAB_DATA_MIRROR": later}) as server:
        student = visit().expect_error("status of [45]")
        student.open(in_class(server.url) + "/lab/model-table").until("failed")
        expect(student("#failure")).to_contain_text("shiftlab data fetch imagenet")

        student.button("Use your own data…").click()
        student.button("Try the sample file").click()
        student.use_data()
        expect(student.until()("#lead .point").first).to_be_visible()

        student.page.go_back()
        student.until("failed")
        later.symlink_to(mirror)
        student.button("Try again").click()
        expect(student.until()("#table")).to_contain_text("12 of 1387")
