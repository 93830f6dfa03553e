"""The shortcuts lab, as a student meets it."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE

LAB = "/lab/debias?repeats=1&steps=400"


def test_a_model_fails_when_its_shortcut_breaks_and_recovers(visit, origin):
    student = visit(origin + LAB).until()
    expect(student("#finding")).to_contain_text("Debiasing brings that back")
    scores = {t.get("name"): dict(zip(t["y"], t["x"], strict=True)) for t in student.traces()}
    holds, breaks = scores["Shortcut holds (ID)"], scores["Shortcut breaks (OOD)"]
    assert breaks["Plain training"] + 0.05 < breaks["Bias product"] < holds["Plain training"]
    expect(student.tab("charts")("figure[data-chart] .js-plotly-plot")).to_have_count(7)
    expect(student.tab("data")("#examples .shortcut").first).to_be_visible()
    expect(student("#examples")).to_contain_text("The model sees no words and no pictures")


def test_switching_the_marker_changes_the_plain_models_mind(visit, origin):
    student = visit(origin + LAB + "&methods=none,bias_product").until()
    student.tab("probe")
    plain, product = student(".answer").first, student(".answer").last
    expect(plain).to_contain_text("wrong.")
    expect(product).to_contain_text("right.")
    expect(product).to_contain_text("In training only")

    truth = plain.locator(".bars li:has(b) > span").first.inner_text().split()[0]
    student("#probe [data-setting=marker] select").select_option(truth)
    expect(plain).to_contain_text(f"It answers “{truth}”: right.")


def test_another_task_brings_its_own_defaults_scenes_and_switches(visit, origin):
    student = visit(origin + LAB + "&methods=none,learned_mixin_h&bias_strength=0.9").until()
    student.field("task").locator("select").select_option("vqa")
    expect(student.tab("data")("#examples .scene").first).to_be_visible()
    expect(student.field("entropy_weights")).to_contain_text("0.3")
    assert "bias_strength" not in student.query

    student.until().tab("probe")
    scene = student(".answer .scene").first
    student("#probe [data-setting=question] select").select_option("count")
    for answer, count in (("usual", 3), ("second", 1)):
        student("#probe [data-setting=answer] select").select_option(answer)
        expect(scene.locator("circle, rect, polygon")).to_have_count(count)


def test_the_sweep_marks_each_choice_in_chinese_on_a_phone(visit, origin):
    query = "&task=vqa&methods=learned_mixin,learned_mixin_h&entropy_weights=0.3,3&lang=zh"
    student = visit(origin + LAB + query, **PHONE).until()
    expect(student("#lead .annotation")).to_have_text(["分布内之选", "分布外之选", "验证集之选"])
    expect(student("#finding")).to_contain_text("分布外测试")
    assert not student.scrolls_sideways()


def test_the_excluders_marker_is_labelled_with_what_it_means_there(visit, origin):
    student = visit(origin + LAB + "&methods=none,bias_product&task=excluder").until()
    marker = student.tab("probe")("#probe [data-setting=marker] option").first
    expect(marker).to_have_text("“Indeed”: speaks against entailment")
    student.field("task").locator("select").select_option("indicator")
    expect(marker).to_have_text("“Indeed”: points to entailment")


def test_a_typed_pair_of_sentences_is_read_word_by_word(visit, origin):
    student = visit(origin + LAB + "&task=overlap&methods=none,bias_product").until().tab("probe")
    product = student(".answer").last
    expect(product).to_contain_text("right.")
    student("#probe-premise").fill("The pilot has thanked the judge.")
    student("#probe-hypothesis").fill("The pilot has thanked the <b>wombat</b>.")
    expect(product.locator(".unseen")).to_have_text(["b", "wombat", "b"])
    expect(product).to_contain_text("The words that the model knows")
