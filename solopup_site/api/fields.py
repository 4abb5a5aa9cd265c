"""Types shared by the routes and the tools."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from ledger.masking import clean_text
from ledger.sources import MESSAGE_BYTES, safe_text


def _clean(value: Any) -> Any:
    return clean_text(value) if isinstance(value, str) else value


def _within_limit(text: str) -> str:
    if len(text.encode()) > MESSAGE_BYTES:
        raise ValueError(f"longer than the limit of {MESSAGE_BYTES // 1024} KiB")
    return text


Cleaned = BeforeValidator(_clean)
Masked = AfterValidator(safe_text)
Text = Annotated[str, Cleaned, AfterValidator(_within_limit)]
# Ids are refused, not cleaned: two that differed only in a bad character would become one.
Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Id = Annotated[str, Field(min_length=1, max_length=300, pattern=r"^[^\x00]*$")]
FolderPath = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)
