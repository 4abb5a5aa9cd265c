from collections.abc import Sequence
from dataclasses import dataclass

from ledger.conversations import is_memory_off
from ledger.errors import Refused
from ledger.keys import make_key
from review.observations import Observation
from solopup_site.operations.seat import Seat


@dataclass(frozen=True)
class Context:
    """What the host says about a tool call, beside its arguments."""

    seat: Seat
    call_id: str
    observations: Sequence[Observation] = ()

    @property
    def call(self) -> str:
        return make_key(self.seat.session, self.call_id)

    def require_reading(self) -> None:
        if is_memory_off(self.seat.session):
            raise Refused("The user has switched memory off for this conversation.")

    def require_writing(self) -> None:
        if self.seat.subagent:
            raise Refused("A subagent may read memory but not change it. Report to the main agent instead.")
