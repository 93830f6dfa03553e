"""How a browser remembers a student's token or an assistant's key for a whole course."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from ..classroom.cookies import Jar, Offer, Recalled
from .members import FoundCourse

Role = Literal["student", "assistant"]

router = APIRouter(include_in_schema=False, strict_content_type=False)


@router.post("/courses/{course}/cookies/{role}")
async def recall_course_member(
    request: Request, response: Response, found: FoundCourse, role: Role, offer: Offer
) -> Recalled:
    async def opens(secret: str) -> object:
        return await found.admit(secret) if role == "student" else found.assistant(secret)

    secret, kept = await Jar(request, response, f"{role}_{found.id}").recall(offer, opens)
    other = found.holder(kept or "")
    return Recalled(secret=secret, other=other.number if other else None)


@router.delete("/courses/{course}/cookies/{role}", status_code=204)
async def forget_course_member(
    request: Request, response: Response, found: FoundCourse, role: Role, offer: Offer
) -> None:
    Jar(request, response, f"{role}_{found.id}").forget(offer)
