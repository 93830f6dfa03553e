"""What a page needs to run a student's Python: the sandbox's frame, and the files that go into it.

These are under /static/, which needs no access key, because a class's students have none.
"""

import asyncio

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from ..data.public.files import PYODIDE
from .http.assets import asset_url, assets
from .http.libraries import harness, libraries
from .http.rendering import environment

# The frame has no origin, and neither it nor its worker may load anything but what they are handed.
# Pyodide needs 'unsafe-eval', which gives the code nothing that Python does not.
POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' blob:; "
    "worker-src blob:; base-uri 'none'; form-action 'none'"
)
WORKER = "js/components/exercise/worker.js"
# A proxy would cut off a request that waited for the whole of a slow download.
WAIT_SECONDS = 20

router = APIRouter(include_in_schema=False)


@router.get("/static/sandbox/frame.html")
async def sandbox_frame() -> Response:
    page = environment.get_template("sandbox.html").render()
    return HTMLResponse(page, headers={"content-security-policy": POLICY})


@router.get("/static/sandbox/files.json")
async def python_files(request: Request) -> Response:
    """List the files, which the server fetches at the first request. Until it has them, 202."""
    fetching = asyncio.wrap_future(libraries(request).fetch(PYODIDE))
    try:
        runtime = await asyncio.wait_for(fetching, WAIT_SECONDS)
    except TimeoutError:
        return Response(status_code=202)
    files = [(file.name, file.url(request), file.size) for file in (*runtime, harness())]
    files.append(("worker.js", asset_url(request, WORKER), len(assets()[WORKER].plain)))
    return JSONResponse([{"name": name, "url": url, "size": size} for name, url, size in files])
