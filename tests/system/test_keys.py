"""The keys that a real server prints, and that it offers to commands on its data folder."""

import pytest

from shiftlab import ApiError, Client
from shiftlab.data.lecturer_key import key_for_command
from tests.commands import run_command
from tests.serving import KEY, serve
from tests.web.uploads.test_private_rows import MARKER, table


def test_a_client_keeps_its_secret_and_a_command_on_the_folder_is_the_lecturer(server, tmp_path):
    (path := tmp_path / "mine.csv").write_text(table("accuracies", "client"))
    with Client(server.url) as owner, Client(server.url) as stranger:
        dataset = owner.upload(path, "accuracies")
        assert owner.owner_key not in str(dataset)
        run = owner.run("model-table", dataset=dataset["id"])
        assert MARKER in run.rows[0]["model"]
        assert MARKER not in str(stranger.get(run.id).rows)
        with pytest.raises(ApiError, match="Only whoever uploaded"):
            stranger.share_rows(dataset["id"])
    command = "run", "model-table", "--set", f"dataset={dataset['id']}", "--server", server.url
    assert MARKER in run_command(*command, "--data-dir", server.data_dir).stdout
    elsewhere = run_command(*command, "--data-dir", tmp_path)
    assert MARKER not in elsewhere.stdout
    assert "rows are private" in elsewhere.stderr


def test_a_server_prints_a_sign_in_link_offers_commands_a_key_and_logs_no_access_key(
    server, tmp_path
):
    with serve(tmp_path, "--access-key", KEY) as locked:
        key = key_for_command(tmp_path, f"http://localhost:{locked.port}/")
        assert key_for_command(tmp_path, server.url) is None
        with locked.http(headers={"authorization": f"Bearer {key}"}) as command:
            assert command.get("/lab/line").status_code == 200
        for link in locked.sign_in_link, f"/lab/line?key={KEY}":
            with locked.http(follow_redirects=True) as browser:
                assert browser.get(link).status_code == 200
        assert KEY not in locked.log
