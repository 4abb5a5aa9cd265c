"""What the routes answer. Fields are named as on the wire."""

from typing import Any, Literal

from pydantic import BaseModel, Field


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    version: str
    semantic: Literal["ready", "loading", "off"]
    indexing: int = Field(description="Rows not yet fully searchable.")


class TurnOut(BaseModel):
    briefing: str | None
    briefingId: str | None
    blank: list[str] = Field(description="Visible briefings that hold something forgotten.")


class Stored(BaseModel):
    stored: int


class NextCheck(BaseModel):
    checkAgainIn: float | None = Field(description="Seconds until the host should lease calls, if at all.")


class Leased(NextCheck):
    calls: list[dict[str, Any]]


class Answered(BaseModel):
    result: dict[str, Any] | None = Field(description="The result of the memory_write that waited for this call.")


class Said(BaseModel):
    text: str


class Page(BaseModel):
    items: list[dict[str, Any]]
    count: int
