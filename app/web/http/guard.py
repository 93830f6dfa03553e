"""What applies to every request: path prefix, language, host, origin, access key and headers."""

import re
from urllib.parse import quote, unquote_plus, urlsplit

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...errors import quoted
from ...i18n import LANGUAGES, _, use_language
from ...settings import ServerSettings
from .cookies import read_cookie, set_cookie
from .hosts import answers_to, host_name
from .lecturer import bearer_token, is_lecturer, same_secret
from .problems import problem, respond, too_large
from .rendering import render

# A class's code and its members' own secrets guard these, so students never get the access key.
IN_A_CLASS = re.compile(
    r"/join(/[^/]+)?/?$|/(host|course)/[^/]+(/|/marking|/staff)?$"
    r"|/api/v1/(classes|courses)/[\w-]{8,9}(/|$)"
)
# In another page's frame, such as Canvas's or Moodle's, these give way to a button that opens them.
PAGES = re.compile(r"/$|/(join|host|course|lesson|lab|r|write|docs|sign-in)(/|$)")
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors "
)
HEADERS = {
    b"content-security-policy": (POLICY + "'none'").encode(),
    b"x-content-type-options": b"nosniff",
    # The referrer leaves out the path and query, which may hold the key or an upload's id.
    b"referrer-policy": b"strict-origin",
    # A page may hold the access key, so no shared cache may keep it.
    b"cache-control": b"private, no-cache",
    b"vary": b"accept-encoding, accept-language",
}
EMBED_HEADERS = {**HEADERS, b"content-security-policy": (POLICY + "*").encode()}
# The lesson editor shows a draft's page in a frame.
DRAFT_HEADERS = {**HEADERS, b"content-security-policy": (POLICY + "'self'").encode()}


def _language(request: Request) -> str:
    """Choose the query's `lang`, or else the browser's first known language, or else English."""
    offers = request.headers.get("accept-language", "").split(",")
    for offer in [request.query_params.get("lang", ""), *offers]:
        if (code := re.split("[-_;]", offer.strip().lower())[0]) in LANGUAGES:
            return code
    return "en"


def _check_frame(request: Request, path: str) -> Response | None:
    """The page itself is never sent to a frame, so no click in one can do more than open a tab.

    Browsers say that they want a page for a frame only on https and on localhost.
    """
    is_framed = request.headers.get("sec-fetch-dest") in ("iframe", "frame", "embed", "object")
    if not (is_framed and request.method == "GET" and PAGES.match(path)):
        return None
    headers = {"content-security-policy": POLICY + "*", "cache-control": "no-store"}
    return HTMLResponse(render(request, "framed.html"), headers=headers)


class Guard:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._settings = settings
        self._key = settings.access_key
        self._public = urlsplit(settings.public_url or "")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        path = self._apply_prefix(scope)
        request = Request(scope)
        embed = path.startswith(("/lab/", "/r/")) and "view.embed" in request.query_params
        our_headers = DRAFT_HEADERS if path.startswith("/lesson/draft-") else HEADERS
        our_headers = EMBED_HEADERS if embed else our_headers
        replaced = False

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # A header may come more than once, as Set-Cookie does.
                own = dict(message["headers"])
                missing = (header for header in our_headers.items() if header[0] not in own)
                message["headers"] = [*missing, *message["headers"]]
            await send(message)

        async def send_with_413_as_problem(message: Message) -> None:
            nonlocal replaced
            if message.get("status") == 413 and (limit := scope.get(MAX_BODY_SIZE_SCOPE_KEY)):
                media_type = dict(message["headers"]).get(b"content-type", b"")
                if replaced := media_type.startswith(b"text/plain"):
                    await respond(request, too_large(limit))(scope, receive, send_with_headers)
            if not replaced:
                await send_with_headers(message)

        with use_language(_language(request)):
            refusal = (
                self._check_host(request, path)
                or self._check_origin(request)
                or (_check_frame(request, path) if our_headers is HEADERS else None)
                or self._check_key(request, path, embed)
            )
            await (refusal or self._app)(scope, receive, send_with_413_as_problem)

    def _apply_prefix(self, scope: Scope) -> str:
        """Put the prefix of --public-url on the request's path, and return the path without it.

        A proxy may have stripped the prefix or left it in place.
        """
        prefix = scope["root_path"] = scope.get("root_path") or self._public.path
        if not f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = prefix + scope["path"]
        elif scope["path"] == prefix:
            scope["path"] += "/"
        return str(scope["path"].removeprefix(prefix))

    def _check_host(self, request: Request, path: str) -> Response | None:
        """Static files are exempt, since they hold no secret and the refusal page needs them."""
        # Only a script can leave the header out, and a script cannot be misled by DNS rebinding.
        name = host_name(request.headers.get("host", "localhost"))
        if answers_to(self._settings, name) or path.startswith("/static/"):
            return None
        detail = _(
            "This server does not answer to the name “{name}”. If that name is yours, start the "
            "server with --allowed-host and the name, or with --public-url."
        )
        return respond(request, problem(403, detail.format(name=quoted(name))))

    def _check_origin(self, request: Request) -> Response | None:
        """Refuse a request that changes something if it comes from another site's page.

        Browsers send Sec-Fetch-Site on https, but only Origin on plain http. Scripts send neither.
        """
        if request.method in ("GET", "HEAD"):
            return None
        headers = request.headers
        if site := headers.get("sec-fetch-site"):
            own = site in ("same-origin", "none")
        else:
            origin = headers.get("origin", "").partition("://")[2]
            own = "origin" not in headers or (
                bool(origin) and origin in (headers.get("host"), self._public.netloc)
            )
        if own:
            return None
        return respond(request, problem(403, _("Another site's page may not use this server.")))

    def _check_key(self, request: Request, path: str, embed: bool) -> Response | None:
        if self._key is None or path == "/healthz" or path.startswith("/static/"):
            return None
        if IN_A_CLASS.match(path) or path in ("/sign-in", "/sign-out"):
            return None
        in_link = request.query_params.get("key", "").strip()
        offered = [bearer_token(request), read_cookie(request, "key"), in_link]
        if not (any(same_secret(offer, self._key) for offer in offered) or is_lecturer(request)):
            detail = _(
                "This server needs its access key. Open the link that your lecturer shared, or "
                "send the key as a bearer token."
            )
            return respond(request, problem(401, detail), {"www-authenticate": "Bearer"})
        is_page = request.method == "GET" and not path.startswith(("/api/", "/metrics"))
        return self._key_to_cookie(request) if in_link and is_page and not embed else None

    def _key_to_cookie(self, request: Request) -> Response:
        """Redirect, so that the key stays out of the address bar and the browser's history."""
        scope = request.scope
        pairs = scope["query_string"].decode("latin-1").split("&")
        query = "&".join(pair for pair in pairs if unquote_plus(pair.partition("=")[0]) != "key")
        # The path gets exactly one leading slash, because two would name another host.
        path = "/" + quote(scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        set_cookie(request, response, "key", self._key or "")
        return response
