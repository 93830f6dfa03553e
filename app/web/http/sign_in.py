"""Signing a browser in and out as the lecturer's."""

from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from .addresses import root
from .cookies import set_cookie
from .lecturer import is_lecturer, lecturer
from .readers import OWNER_COOKIE
from .rendering import chosen_language, page_link, render

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
async def sign_in_by_link(request: Request, token: str = "") -> Response:
    return _sign_in(request, token)


@router.post("/sign-in")
async def sign_in_by_form(request: Request) -> Response:
    form = parse_qs((await request.body()).decode(errors="replace"))
    # The whole sign-in link may be pasted, too.
    return _sign_in(request, form.get("token", [""])[0].rpartition("?token=")[2])


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    response = _home(request)
    lecturer(request).sign_out(request, response)
    set_cookie(request, response, OWNER_COOKIE, "")  # It opens what was uploaded from this browser.
    return response


def _sign_in(request: Request, token: str) -> Response:
    if not (lecturer(request).admits(token.strip()) or is_lecturer(request)):
        page = render(request, "sign_in.html", wrong=bool(token))
        return HTMLResponse(page, 403 if token else 200)
    response = _home(request)
    lecturer(request).sign_in(request, response)
    return response


def _home(request: Request) -> Response:
    """A redirect also takes the key out of the address bar, which may be on a projector."""
    return RedirectResponse(page_link(root(request), "/", chosen_language(request)), 303)
