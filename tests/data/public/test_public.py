import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.public import download
from shiftlab.data.public import files as public
from shiftlab.errors import Refusal
from shiftlab.i18n import use_language
from tests.proxies import HOST, campus_certificate, proxy, set_proxies

FILES = {"sentiment/one.txt": b"first\n" * 500, "sentiment/two.txt": b"second\n" * 500}
NAME = "real_reviews"


class Source(BaseHTTPRequestHandler):
    """Serves `FILES`, the second of them with the server's `fault`."""

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.go.wait()
        data = FILES[self.path.removeprefix("/base/")]
        fault = self.server.fault if self.path.endswith("two.txt") else None
        with suppress(ConnectionError):
            if fault == "dripping headers":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
                return self.go_on(b"x", 0.02)
            self.send_response(fault if isinstance(fault, int) else 200)
            if fault != "endless":
                self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            if fault == "endless":
                return self.go_on(data, 0)
            if fault in ("stalling", "dripping"):
                return self.go_on(b"x" * (fault == "dripping"), 0.02)
            self.wfile.write({"truncated": data[:100], "wrong": data.upper()}.get(fault, data))
        return None

    def go_on(self, data, pause):
        while not self.server.over.wait(pause):
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def small_set(monkeypatch):
    files = [public.PublicFile(p, len(d), hashlib.sha256(d).hexdigest()) for p, d in FILES.items()]
    monkeypatch.setitem(public.PUBLIC_SETS, NAME, tuple(files))


@pytest.fixture
def source():
    with ThreadingHTTPServer(("127.0.0.1", 0), Source) as server:
        server.asked, server.fault = [], None
        server.go, server.over = threading.Event(), threading.Event()
        server.go.set()
        server.url = f"http://127.0.0.1:{server.server_port}/base/"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.over.set()
        server.go.set()
        server.shutdown()


def stored(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder / "public").as_posix(): path.read_bytes() for path in files}


def test_nothing_is_downloaded_or_written_until_a_set_is_wanted(source, tmp_path):
    datasets = Datasets(tmp_path / "data", source.url)
    assert (datasets.has(NAME), datasets.size(), datasets.describe("0" * 32)) == (False, 0, None)
    assert (source.asked, list(tmp_path.iterdir())) == ([], [])


def test_threads_that_fetch_at_once_leave_one_copy_that_is_not_fetched_again(source, tmp_path):
    datasets = Datasets(tmp_path, source.url)
    source.go.clear()
    with ThreadPoolExecutor(4) as threads:
        fetches = [threads.submit(datasets.fetch, NAME) for _ in range(4)]
        source.go.set()
    assert [fetch.result() for fetch in fetches] == [None] * 4
    source.asked.clear()
    Datasets(tmp_path, source.url).fetch(NAME)
    assert (source.asked, datasets.has(NAME), stored(tmp_path)) == ([], True, FILES)


@pytest.mark.parametrize(
    ("fault", "reason", "limit"),
    [
        ("truncated", "incomplete or a different file", None),
        ("wrong", "incomplete or a different file", None),
        ("endless", "incomplete or a different file", None),
        (404, "it is not there", None),
        (500, "turned down", None),
        ("stalling", "took too long", "SILENCE_SECONDS"),
        ("dripping", "took too long", "TOTAL_SECONDS"),
        ("dripping headers", "took too long", "TOTAL_SECONDS"),
    ],
)
def test_a_bad_download_is_not_kept_and_a_later_try_succeeds(
    source, tmp_path, monkeypatch, fault, reason, limit
):
    datasets = Datasets(tmp_path, source.url)
    datasets.fetch(NAME)
    (tmp_path / "public/sentiment/two.txt").unlink()
    source.fault = fault
    with monkeypatch.context() as patch:
        if limit:
            patch.setattr(public if limit == "TOTAL_SECONDS" else download, limit, 0.3)
        with pytest.raises(Refusal, match=f"sentiment/two.txt .*{reason}") as caught:
            datasets.fetch(NAME)
    assert caught.value.status == 503
    assert "shiftlab data fetch real_reviews" in str(caught.value)
    assert "127.0.0.1" not in str(caught.value)
    assert (datasets.has(NAME), list(stored(tmp_path))) == (False, ["sentiment/one.txt"])
    source.fault = None
    datasets.fetch(NAME)
    assert stored(tmp_path) == FILES


def test_a_source_that_is_gone_is_explained_in_either_language(source, tmp_path):
    source.shutdown()
    source.server_close()
    with pytest.raises(Refusal, match="the connection failed") as caught:
        Datasets(tmp_path, source.url).fetch(NAME)
    with use_language("zh"):
        assert "连接失败" in str(caught.value)


def test_a_download_goes_through_a_socks_proxy(source, tmp_path, monkeypatch):
    with proxy("socks5", source.server_port) as socks:
        set_proxies(monkeypatch, all_proxy=socks.url)
        Datasets(tmp_path, f"http://{HOST}/base").fetch(NAME)
    assert stored(tmp_path) == FILES


def test_an_unusable_proxy_setting_is_named_without_its_password(tmp_path, monkeypatch):
    set_proxies(monkeypatch, ALL_PROXY="socks4://me:secret@127.0.0.1")
    with pytest.raises(Refusal, match="proxy set in ALL_PROXY cannot be used") as caught:
        Datasets(tmp_path, f"http://{HOST}/base").fetch(NAME)
    assert "secret" not in str(caught.value)
    with use_language("zh"):
        assert "ALL_PROXY 中设置的代理" in str(caught.value)


def test_an_untrusted_certificate_is_not_reported_as_no_internet(tmp_path):
    with (
        campus_certificate(tmp_path) as site,
        pytest.raises(Refusal, match=r"certificate could not be verified.*trust store") as caught,
    ):
        Datasets(tmp_path, f"https://127.0.0.1:{site.port}").fetch(NAME)
    assert "internet" not in str(caught.value)


def test_only_a_damaged_copy_is_fetched_again(source, tmp_path):
    datasets = Datasets(tmp_path, source.url)
    datasets.fetch(NAME)
    (tmp_path / "public/sentiment/two.txt").write_bytes(FILES["sentiment/two.txt"] + b"!")
    assert not datasets.has(NAME)
    datasets.fetch(NAME)
    assert (source.asked[2:], stored(tmp_path)) == (["/base/sentiment/two.txt"], FILES)


def test_one_servers_public_folder_is_a_mirror_for_another(source, tmp_path):
    datasets = Datasets(tmp_path / "second", str(tmp_path / "first/public"))
    with pytest.raises(Refusal, match="SHIFTLAB_DATA_MIRROR"):
        datasets.fetch(NAME)
    Datasets(tmp_path / "first", source.url).fetch(NAME)
    datasets.fetch(NAME)
    assert stored(tmp_path / "second") == FILES


def test_every_address_is_pinned_to_a_commit_or_is_in_the_uci_archive():
    for file in (file for files in public.PUBLIC_SETS.values() for file in files):
        if file.address.startswith("https://archive.ics.uci.edu/"):
            continue
        assert file.address.startswith("https://raw.githubusercontent.com/")
        assert len(bytes.fromhex(file.address.split("/")[5])) == 20
