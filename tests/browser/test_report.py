import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["wide", "phone"])
def test_a_report_draws_every_chart_with_no_server_and_no_network(http, visit, tmp_path, screen):
    run = http.post("/api/v1/experiments/line/runs?wait=60", json={"repeats": 1}).json()
    place, file = f"/api/v1/runs/{run['id']}", tmp_path / "report.html"
    file.write_bytes(http.get(f"{place}/report.html").content)

    reader = visit(file.as_uri(), offline=True, **screen)
    expect(reader(".js-plotly-plot")).to_have_count(len(http.get(f"{place}/figures").json()))
    expect(reader(".scatterlayer .point").first).to_be_visible()
    expect(reader("main")).to_contain_text(run["result"]["findings"][0])
    expect(reader("tr").filter(has_text="Repeats").locator("td")).to_have_text("1")
    assert [request.url for request in reader.requests] == [file.as_uri()]
    plot = reader(".js-plotly-plot").first
    faded = "plot => plot.data.filter(trace => trace.opacity === 0.4).length"
    assert plot.evaluate(faded) > 0
    reader(".faded input").first.check()
    assert plot.evaluate(faded) == 0
    assert not reader.scrolls_sideways()
    assert reader.violations(grave=True) == []
