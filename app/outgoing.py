"""Outgoing HTTP that follows the machine's proxy settings and trusts its certificates."""

import ipaddress
import os
import ssl
from typing import Any
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx
import truststore
from socksio import SOCKSError

from .i18n import N_

SYSTEM_SETTINGS = N_("the system's network settings")
UNSUPPORTED = N_("its address is not a valid http://, https:// or socks5:// address")
NO_ANSWER = N_("no connection could be made through it")
REFUSED = N_("it refused the request, or is another kind of proxy")


class ProxyFailure(httpx.ProxyError):
    """This names the proxy's `setting` and never its address, which may hold a password."""

    def __init__(self, setting: str, reason: str) -> None:
        super().__init__(f"The proxy set in {setting} cannot be used: {reason}.")
        self.setting, self.reason = setting, reason


class CertificateFailure(httpx.ConnectError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"The TLS certificate could not be verified: {reason}.")
        self.reason = reason


class Connection(httpx.Client):
    """A client for the host of `url`, whose errors name the proxy or the certificate at fault.

    By itself, httpx would send a request for localhost to the proxy, with its key. It would also
    ignore the system's list of exceptions, and fail over a setting that this host does not use.
    """

    def __init__(self, url: str, **options: Any) -> None:
        self._proxy_setting, proxy = _proxy_for(httpx.URL(url))
        super().__init__(proxy=proxy, verify=_certificates(), trust_env=False, **options)

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        try:
            return super().send(request, **options)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError) as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, ssl.SSLCertVerificationError):
                cause = cause.__cause__ or cause.__context__
            if cause:
                reason = getattr(cause, "verify_message", None) or str(cause)
                raise CertificateFailure(reason.rstrip(".")) from error
            if not self._proxy_setting:
                raise
            answered = isinstance(error, httpx.ProxyError | SOCKSError)
            raise ProxyFailure(self._proxy_setting, REFUSED if answered else NO_ANSWER) from error


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _proxy_for(url: httpx.URL) -> tuple[str | None, httpx.Proxy | None]:
    proxies = getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    if scheme not in proxies or _is_this_machine(url.host) or proxy_bypass(url.netloc.decode()):
        return None, None
    variables = (f"{scheme}_proxy", f"{scheme}_proxy".upper())
    setting = next((name for name in variables if os.environ.get(name)), SYSTEM_SETTINGS)
    # GNOME writes socks:// for a SOCKS5 proxy.
    address = proxies[scheme].replace("socks://", "socks5://", 1)
    context = _certificates() if address.startswith("https://") else None
    try:
        address = address if "://" in address else f"http://{address}"
        return setting, httpx.Proxy(address, ssl_context=context)
    except (ValueError, httpx.InvalidURL):
        raise ProxyFailure(setting, UNSUPPORTED) from None


def _certificates() -> ssl.SSLContext:
    """Those that httpx would trust by itself, and the system's too."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    bundle = os.environ.get("SSL_CERT_FILE") or certifi.where()
    try:
        context.load_verify_locations(bundle, os.environ.get("SSL_CERT_DIR") or None)
    except OSError as error:
        raise CertificateFailure(f"SSL_CERT_FILE: {error.strerror}") from error
    return context
