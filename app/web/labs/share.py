"""QR codes for the Share dialog."""

from io import BytesIO

import segno
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

router = APIRouter(tags=["Sharing"])

SVG = "image/svg+xml"


class Link(BaseModel):
    model_config = {"extra": "forbid", "strict": True}

    url: str = Field(
        min_length=1,
        max_length=2000,
        pattern=r"^[!-~]+$",
        description="The link, percent-encoded.",
    )


@router.post("/qr", response_class=Response, responses={200: {"content": {SVG: {}}}})
def draw_qr_code(link: Link) -> Response:
    """Draw a link as a QR code. The link travels in the body because it may hold the access key."""
    return Response(qr_code(link.url), media_type=SVG)


def qr_code(url: str) -> bytes:
    image = BytesIO()
    # The least error correction gives the largest modules, which scan from furthest away.
    segno.make_qr(url, error="L").save(image, kind="svg", light="#fff", omitsize=True)
    return image.getvalue()
