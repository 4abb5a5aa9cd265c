from dataclasses import dataclass

from ledger.conversations import touch_conversation
from ledger.folders import Folder
from ledger.models import Conversation, Project
from ledger.projects import ensure_project, find_project
from review.llm.calls import Route


@dataclass(frozen=True)
class Seat:
    """Where a request comes from: a conversation, in a folder."""

    session: str
    folder: Folder
    route: Route | None = None
    subagent: bool = False

    @property
    def project_id(self) -> int | None:
        """For reading, which creates no project."""
        project = find_project(self.folder)
        return project.pk if project else None

    def open_project(self) -> Project:
        return ensure_project(self.folder)

    def open_conversation(self) -> Conversation:
        return touch_conversation(self.session, *self.route or ())
