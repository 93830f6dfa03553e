"""Outgoing HTTP that follows the machine's proxy settings and trusts its certificates.

Make every httpx client with ``transport=SystemTransport()``.
"""

import ipaddress
import os
import ssl
from typing import NamedTuple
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
    """The proxy cannot be used. Its address is never repeated, because it may hold a password.

    setting: the environment variable that names the proxy, or `SYSTEM_SETTINGS`.
    reason: a clause that is marked for translation.
    """

    def __init__(self, setting: str, reason: str) -> None:
        super().__init__(f"The proxy set in {setting} cannot be used: {reason}.")
        self.setting = setting
        self.reason = reason


class CertificateFailure(httpx.ConnectError):
    """The other side's certificate could not be verified. `reason` is the TLS library's own."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"The TLS certificate could not be verified: {reason}.")
        self.reason = reason


class _Proxy(NamedTuple):
    setting: str
    address: str


class SystemTransport(httpx.BaseTransport):
    """Sends each request through the proxy that applies to it, and directly to a loopback address.

    A setting is looked at only when a request needs it, so every failure is raised by the request,
    as an `httpx.TransportError`. The transport can be used again after it has been closed.
    """

    def __init__(self) -> None:
        self._transports: dict[_Proxy | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        proxy = _proxy_for(request.url)
        if proxy not in self._transports:
            self._transports[proxy] = _transport(proxy)
        try:
            return self._transports[proxy].handle_request(request)
        # httpx lets the SOCKS library's own errors through.
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError) as error:
            if failure := _verification_error(error):
                reason = getattr(failure, "verify_message", None) or str(failure)
                raise CertificateFailure(reason.rstrip(".")) from error
            if proxy is None:
                raise
            answered = isinstance(error, httpx.ProxyError | SOCKSError)
            raise ProxyFailure(proxy.setting, REFUSED if answered else NO_ANSWER) from error

    def close(self) -> None:
        while self._transports:
            self._transports.popitem()[1].close()


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host}".rstrip(".").endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _proxy_for(url: httpx.URL) -> _Proxy | None:
    if _is_this_machine(url.host):
        return None
    proxies = getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    if scheme not in proxies or proxy_bypass(f"{url.host}:{url.port}" if url.port else url.host):
        return None
    variables = (f"{scheme}_proxy", f"{scheme}_proxy".upper())
    setting = next((name for name in variables if os.environ.get(name)), SYSTEM_SETTINGS)
    return _Proxy(setting, proxies[scheme])


def _transport(proxy: _Proxy | None) -> httpx.HTTPTransport:
    context = _ssl_context()
    if proxy is None:
        return httpx.HTTPTransport(verify=context)
    address = proxy.address if "://" in proxy.address else f"http://{proxy.address}"
    try:
        # GNOME writes socks:// for a SOCKS5 proxy.
        route = httpx.Proxy(address.replace("socks://", "socks5://", 1))
    except (ValueError, httpx.InvalidURL):
        raise ProxyFailure(proxy.setting, UNSUPPORTED) from None
    if route.url.scheme == "https":
        route.ssl_context = _ssl_context()
    return httpx.HTTPTransport(verify=context, proxy=route)


def _ssl_context() -> ssl.SSLContext:
    """Trusts the system's certificates, and also those that httpx would trust by itself."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    bundle = os.environ.get("SSL_CERT_FILE") or certifi.where()
    try:
        context.load_verify_locations(bundle, os.environ.get("SSL_CERT_DIR") or None)
    except OSError as error:
        raise CertificateFailure(f"SSL_CERT_FILE: {error.strerror}") from error
    return context


def _verification_error(error: BaseException | None) -> ssl.SSLCertVerificationError | None:
    """Finds a failed check of a certificate among the errors that led to this one."""
    if error is None or isinstance(error, ssl.SSLCertVerificationError):
        return error
    return _verification_error(error.__cause__ or error.__context__)
