"""Reads a model's answer item by item, so that one bad item does not cost the good ones."""

import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

Item = TypeVar("Item", bound=BaseModel)
REASONING = re.compile(r"\A.*</think>", re.DOTALL)
ESCAPED_NUL = re.compile(r"(\\\\)|\\u0000")  # PostgreSQL cannot store it


def read_items(answer: str, key: str, shape: type[Item]) -> tuple[list[Item], list[str]]:
    """The valid items of the list under `key`, and what was wrong with the rest."""
    answer = ESCAPED_NUL.sub(r"\1", REASONING.sub("", answer))
    if not answer.strip():
        return [], ["The answer was empty."]
    raw, problems = _read_list(answer[max(0, answer.find("{")) :], key)
    items = []
    for number, entry in enumerate(raw, 1):
        try:
            items.append(shape.model_validate(entry))
        except ValidationError as error:
            first = error.errors()[0]
            problems.append(f"Item {number}: {'.'.join(map(str, first['loc']))}: {first['msg']}.")
    return items, problems


def _read_list(text: str, key: str) -> tuple[list[Any], list[str]]:
    whole = True
    try:
        data = from_json(text[: text.rfind("}") + 1])
    except ValueError:
        whole = False
        try:
            data = from_json(text, allow_partial=True)
        except ValueError:
            return [], ["The answer was not JSON."]
    if not isinstance(data, dict) or not isinstance(data.get(key), list):
        return [], [f'The answer had no list "{key}".']
    # The last item of a cut-off answer may look complete and still lack its exceptions.
    return (data[key], []) if whole else (data[key][:-1], ["The answer was cut off."])
