"""What the lecturer's key does for classes: listing them, and issuing a secret link anew."""

from datetime import UTC, datetime

from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel, Field

from ...i18n import language
from ...teaching.classroom.records import Mode
from ..http.addresses import public_base
from ..http.lecturer import lecturer_only
from ..http.openapi import problems
from .members import FoundRoom, classroom
from .routes import with_links
from .schemas import StartedClass

router = APIRouter(tags=["Classes"], dependencies=[Depends(lecturer_only)])


class ListedClass(BaseModel):
    code: str
    title: str = Field(description="The lesson's title, in `?lang=`.")
    mode: Mode
    students: int = Field(description="How many have joined.")
    changed: datetime = Field(description="When the class was started or last changed.")
    join_url: str
    course: str | None = Field(description="The id of its course, if it has one.")


@router.get("/classes")
async def list_classes(request: Request) -> list[ListedClass]:
    """Every class on this server, the latest first. This needs the lecturer's key."""
    listed = await classroom(request).listed(language())
    return [
        ListedClass(
            code=code,
            title=title,
            mode=mode,
            students=students,
            changed=datetime.fromtimestamp(round(changed), UTC),
            join_url=f"{public_base(request)}/join/{code}",
            course=course,
        )
        for code, title, mode, students, changed, course in listed
    ]


@router.post("/classes/{code}/host-key", responses=problems(404, 429, 507))
async def reissue_host_key(request: Request, room: FoundRoom) -> StartedClass:
    """Issue the class's secret link anew, which ends the old one. This needs the lecturer's key."""
    return with_links(request, room.code, await room.new_host_key())
