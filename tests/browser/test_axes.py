"""What the charts show is true, and can be read."""

import re

import pytest
from playwright.sync_api import expect

from shiftlab.engine.requests import links
from shiftlab.labs.registry import LABS
from tests.browser.visitor import DIGITS, LINE, PHONE
from tests.labs.cases import brief

ATTACKS = "/lab/adversarial?repeats=2&updates=300&methods=standard,pgd&attack=pgd"
# Each has values that lie close together, or at the end of what is possible. Any other lab is
# drawn with its briefest settings.
NARROW = {
    "line": LINE + "&label_noise=0&unseen_share=0&scale=linear",
    "model-table": "/lab/model-table",
    "sample-size": DIGITS,
    "augmentation": "/lab/augmentation?repeats=2&steps=60&copies=1,2",
    "label-noise": "/lab/label-noise?repeats=2&steps=60&rates=0",
    "preprocessing": "/lab/preprocessing?repeats=2&steps=60&copies=0&methods=none,whiten",
    "debias": "/lab/debias?repeats=2&steps=100&methods=none,learned_mixin_h&entropy_weights=0.1,1",
    "adversarial": ATTACKS + "&focus=clean",
}
AXES = """plot => Object.keys(plot.layout).filter(name => /^[xy]axis/.test(name)).map(name => ({
  title: plot.layout[name].title?.text ?? "",
  labels: [...plot.querySelectorAll(`.${name.replace("axis", "")}tick > text`)]
    .map(label => label.textContent),
}))"""
DIFFERENCES = re.compile("Change in|above the line")


def plotted(student, expression):
    return student("#lead .js-plotly-plot").evaluate(f"plot => {expression}")


@pytest.mark.usefixtures("mirror")
@pytest.mark.parametrize("lab", LABS)
def test_no_axis_repeats_a_label_or_shows_an_impossible_value(visit, origin, lab):
    link = NARROW.get(lab) or f"/lab/{lab}?{links.write(brief(LABS[lab]))}"
    student = visit(origin + link).until().tab("charts")
    for figure in student("figure[data-chart]").all():
        figure.scroll_into_view_if_needed()
        figure.locator(".xtick, .point").first.wait_for(state="attached")
        for axis in figure.locator(".js-plotly-plot").evaluate(AXES):
            labels = axis["labels"]
            assert len(set(labels)) == len(labels), axis
            if not DIFFERENCES.search(axis["title"]):
                # A slice is named by a range of the data's own values, which may be negative.
                values = [label for label in labels if " … " not in label]
                assert not [label for label in values if label.startswith(("−", "-"))], axis
            shares = [float(m[1]) for label in labels if (m := re.fullmatch(r"([\d.]+)%", label))]
            assert max(shares, default=0) <= 100, axis


def test_methods_of_equal_cost_are_drawn_at_that_cost(visit, origin):
    query = "repeats=1&updates=60&methods=pgd,freelb,fgsm&pgd_steps=1&freelb_steps=2&focus=cost"
    student = visit(f"{origin}/lab/adversarial?{query}").until()
    costs = [trace["x"][0] for trace in student.traces()]
    places = student("#lead .scatterlayer .point").evaluate_all(
        "marks => marks.map(mark => mark.transform.baseVal[0].matrix.e)"
    )
    assert len(set(costs)) < len(costs) == len(places)
    per_pass = [place / cost for place, cost in zip(places, costs, strict=True)]
    assert per_pass == pytest.approx([per_pass[0]] * 3, rel=0.001)


def test_with_one_rate_of_noise_each_remedy_has_a_row_with_its_value(visit, origin):
    student = visit(origin + NARROW["label-noise"]).until()
    assert set(student("#lead .ytick").all_text_contents()) == {"Not cleaned", "Cleaned"}
    values = student("#lead .labels text").filter(has_text=re.compile(r"^[\d.]+%$"))
    expect(values).to_have_count(2)
    low, high = plotted(student, "plot.layout.xaxis.range")
    assert 0 < low < high <= 1


@pytest.mark.parametrize(("screen", "least"), [({}, 330), (PHONE, 300)], ids=["laptop", "phone"])
def test_the_question_about_the_boundary_opens_with_large_maps(visit, origin, screen, least):
    query = "dataset=moons&methods=standard,noise,fgsm,pgd&focus=boundary&repeats=1&updates=60"
    student = visit(f"{origin}/lab/adversarial?{query}", **screen).until()
    maps = student("#lead [data-chart=boundaries] .nsewdrag").all()
    assert len(maps) == 4
    assert min(one.bounding_box()["width"] for one in maps) > least


def test_a_crowded_chart_brings_forward_what_its_finding_speaks_of(visit, origin):
    student = visit(origin + LINE).until()
    series = "plot.data.filter(t => t.meta?.rows && t.opacity !== 0.4).map(t => t.name)"
    forward, finding = plotted(student, series), student("#finding").inner_text()
    assert [name for name in forward if "%" in name and name not in finding] == []
    assert "Trained on Everyday reviews alone" in forward

    student("#lead").get_by_label("Every series").check()
    expect(student("#lead")).to_contain_text("Naive Bayes")
    assert len(plotted(student, series)) == 8


def test_chance_is_drawn_only_when_a_model_is_near_it(visit, origin):
    link = origin + LINE + "&view.show=references"
    student = visit(link).until()
    expect(student("#lead .textpoint").get_by_text("Chance level").first).to_be_visible()
    student.open(link.replace("16,64,256", "128,256,512") + "&unseen_share=0").until()
    expect(student("#lead")).not_to_contain_text("Chance level")
