"""A page behind a real nginx, under a path prefix."""

from tests.browser.visitor import LINE
from tests.nginx import PREFIX, behind_nginx
from tests.serving import KEY


def test_a_student_follows_a_link_to_a_chart_and_shares_it(visit, tmp_path):
    with behind_nginx(tmp_path) as (_, origin):
        student = visit(f"{origin}{PREFIX}{LINE}&key={KEY}").until("done")
        assert student.traces()
        assert student.page.url.startswith(f"{origin}{PREFIX}/lab/line?")
        assert KEY not in student.page.url
        [cookie] = student.page.context.cookies()
        assert cookie["path"] == PREFIX
        student.button("Share").click()
        student("#share").wait_for()
        link = student("#share-lab").input_value()
        assert link.startswith(f"{origin}{PREFIX}/lab/line?")
        assert visit(link).until("done").traces() == student.traces()
