"""Downloading one file within a deadline."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

from ...i18n import N_

SILENCE_SECONDS = 10.0

T = TypeVar("T")

NO_CONNECTION = N_("the connection failed")
TOO_SLOW = N_("it took too long")
NOT_THERE = N_("it is not there")
REJECTED = N_("the request was turned down")
WRONG_FILE = N_("what arrived is incomplete or a different file")


@dataclass
class DownloadError(Exception):
    """A file did not arrive.

    reason: a clause that is marked for translation, or the TLS library's words if `untrusted`.
    proxy_setting: where the proxy was set, if the proxy is at fault.
    untrusted: whether the site's certificate is at fault.
    """

    reason: str
    proxy_setting: str | None = None
    untrusted: bool = False


def download(url: str, max_size: int, deadline: float) -> bytes:
    """Returns the body at `url`, or raises `DownloadError` by `deadline`, a monotonic time."""
    return by_deadline(lambda: _get(url, max_size, deadline), deadline)


def by_deadline(get: Callable[[], T], deadline: float) -> T:
    """Returns what a request gives, or raises `DownloadError` at `deadline`.

    httpx limits each read but not their sum, and does not limit looking up a host name. So the
    request runs in a thread, which is abandoned at the deadline.
    """
    outcome: Future[T] = Future()

    def request() -> None:
        try:
            outcome.set_result(get())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=request, daemon=True).start()
    try:
        return outcome.result(deadline - time.monotonic())
    except TimeoutError:
        raise DownloadError(TOO_SLOW) from None


def _get(url: str, max_size: int, deadline: float) -> bytes:
    # These are imported here because most processes that import this module never download.
    import httpx

    from ...outgoing import CertificateFailure, Connection, ProxyFailure

    data = bytearray()
    try:
        with (
            Connection(url, timeout=SILENCE_SECONDS) as client,
            client.stream("GET", url, follow_redirects=True) as response,
        ):
            if not response.is_success:
                raise DownloadError(NOT_THERE if response.status_code == 404 else REJECTED)
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > max_size:
                    raise DownloadError(WRONG_FILE)
                if time.monotonic() > deadline:
                    raise DownloadError(TOO_SLOW)
    except ProxyFailure as error:
        raise DownloadError(error.reason, proxy_setting=error.setting) from error
    except CertificateFailure as error:
        raise DownloadError(error.reason, untrusted=True) from error
    except httpx.TimeoutException as error:
        raise DownloadError(TOO_SLOW) from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise DownloadError(WRONG_FILE if data else NO_CONNECTION) from error
    return bytes(data)
