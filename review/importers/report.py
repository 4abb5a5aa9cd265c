"""What an import did, or would do."""

from dataclasses import dataclass, field


@dataclass
class Report:
    applied: bool
    added: list[dict[str, str]] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)

    def add(self, item: str, text: str) -> None:
        self.added.append({"item": item, "text": text})

    def skip(self, item: str, reason: str) -> None:
        self.skipped.append({"item": item, "reason": reason})
