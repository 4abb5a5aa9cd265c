"""The services' English sentences and short codes, in the reader's language.

Services write English, because agents and logs read them too and reasons are stored. The admin looks them up here.
"""

import re
from collections.abc import Mapping

from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from review.models import Check, Vote

LONGEST_TRANSLATED = 2000

SENTENCES = [
    gettext_noop("A memory needs some text."),
    gettext_noop("Both are memories already. Keep both, or let one replace the other."),
    gettext_noop("Choose a project for it."),
    gettext_noop("It cannot replace a memory of another project."),
    gettext_noop("It was not saved: these words or that memory were forgotten, or changed in the meantime."),
    gettext_noop("One of the two has been forgotten."),
    gettext_noop("Only a call that failed can be tried again."),
    gettext_noop("That is already the current value."),
    gettext_noop("That memory has been forgotten."),
    gettext_noop("That memory is no longer there."),
    gettext_noop("The memory has changed since this was proposed. Choose again what it replaces."),
    gettext_noop("These words were forgotten or erased."),
    gettext_noop("This memory has changed in the meantime. Look at it again."),
    gettext_noop("The erasure is on record and will be tried again, but is not yet done: %s"),
    gettext_noop("The text is gone from the store, but files in the data folder may still hold it: %s"),
    # Reasons for votes.
    gettext_noop("It does not seem to be about the memory that it would replace; both may be true."),
    gettext_noop("It drops the user's exception: %s"),
    gettext_noop("It is a paraphrase that shares almost no words with what the user said."),
    gettext_noop("It is a paraphrase, and no model was available to check it."),
    gettext_noop("It is not clear that this was meant to last."),
    gettext_noop("It may replace this memory, or both may be true."),
    gettext_noop("It seems to drop the user's condition: %s"),
    gettext_noop("No message from the user was received to support it."),
    gettext_noop("The cited words are pasted or quoted text, not the user's own."),
    gettext_noop('The cited words do not have "%s".'),
    gettext_noop('The cited words do not name "%s".'),
    gettext_noop("The expiry is not in the user's words."),
    gettext_noop("The limit %s is not in the user's words."),
    gettext_noop("The quote is not word for word in the user's latest messages."),
    gettext_noop("The same term is both a condition and an exception."),
    gettext_noop("The statement affirms something that the cited words deny."),
    gettext_noop("The statement affirms something that the earlier memory denies."),
    gettext_noop("The statement denies something that the cited words do not."),
    gettext_noop("The statement is not in the language of the cited words."),
    gettext_noop("The user asked or hedged, and no model was available to judge it."),
    gettext_noop("The user did not say it outright."),
    gettext_noop("The user hedged, so it is at most a belief."),
    gettext_noop("The user seems to mean only the task at hand."),
    gettext_noop("The user's words hold through %s, so that must be its expiry."),
    gettext_noop("These are the assistant's words, and the user did not clearly agree to them."),
    gettext_noop("These two memories seem to contradict each other."),
    gettext_noop("These two memories seem to say the same."),
    # Errors of model calls.
    gettext_noop("A candidate got no votes."),
    gettext_noop("Nobody answered in time."),
    gettext_noop("The answer was cut off."),
    gettext_noop("The answer was empty."),
    gettext_noop("The answer was not JSON."),
    gettext_noop("The endpoint answered with status %s."),
    gettext_noop("The endpoint's reply was not a chat completion."),
    gettext_noop("The model ran out of output tokens."),
]
# These are put together from parts.
COMPOSED = [
    gettext_noop("The user said it of all projects, so the scope must be global."),
    gettext_noop("The user said it of this project only, so the scope must be project."),
]
REASONS = {
    "amended": _("You approved it with changes."),
    "candidate-rejected": _("It failed a check."),
    "forgotten": _("These words were forgotten or erased."),
    "kept-both": _("You kept both."),
    "owner-asks-first": _("You asked to approve whatever is noticed in conversation."),
    "proposed-again": _("It was proposed again later."),
    "rejected-before": _("You rejected the same words before."),
    "rejected-by-owner": _("You rejected it."),
    "reopened": _("You took back your rejection."),
    "review-uncertain": _("The review was not sure."),
    "target-changed": _("The memory that it replaces has changed."),
    "validation-unavailable": _("No model was there to settle a doubt."),
}
ACTIONS = {
    "add": _("added"),
    "bring-back": _("brought back"),
    "confirm": _("said again"),
    "duplicate": _("already known"),
    "erase": _("erased"),
    "erase-part": _("partly erased"),
    "expire": _("expired"),
    "fold": _("joined with another"),
    "forget": _("forgotten"),
    "link": _("folder linked"),
    "mark-private": _("marked private"),
    "mark-public": _("no longer private"),
    "memory-off": _("memory off"),
    "withhold-next": _("memory off"),
    "memory-on": _("memory on"),
    "merge": _("merged"),
    "move": _("moved"),
    "not-applied": _("not applied"),
    "override": _("stand-in changed"),
    "pending-review": _("waiting for you"),
    "pin": _("pinned"),
    "propose": _("proposed"),
    "publish": _("remembered"),
    "recorded": _("recorded"),
    "rejected": _("rejected"),
    "relate": _("report linked"),
    "rename": _("renamed"),
    "repair": _("repaired"),
    "restore": _("restored"),
    "retry": _("tried again"),
    "revise": _("revised"),
    "unpin": _("unpinned"),
}
ACTORS = {
    "agent": _("the agent"),
    "capture": _("background capture"),
    "code": _("code"),
    "import": _("an import"),
    "local": _("local judge"),
    "model": _("language model"),
    "owner": _("you"),
    "schedule": _("the schedule"),
    "tool": _("the agent"),
    "user": _("you, in a conversation"),
}
SUBJECTS = {
    "memory": _("memory"),
    "candidate": _("candidate"),
    "source": _("source"),
    "conversation": _("conversation"),
    "project": _("project"),
    "modelcall": _("model call"),
    "store": _("store"),
}
BELIEFS = {
    "challenged": _("challenged by a report"),
    "conflicted": _("reports disagree"),
    "reported-support": _("supported by a report"),
}
TRACES = {
    "assistantReplies": _("Replies by the assistant"),
    "candidates": _("Candidates"),
    "modelCalls": _("Prompts and answers of model calls"),
    "sourcesBlanked": _("Sources with words blanked out"),
    "sourcesRemoved": _("Whole sources"),
    "values": _("Current and past values"),
}
QUESTIONS = {
    "applicability": _("Are its conditions, exceptions and expiry the ones you gave?"),
    "attribution": _("Are these your own words, or words that you agreed to?"),
    "durability": _("Was it meant to last beyond the task at hand?"),
    "meaning": _("Is it kept as what it was: a rule, a decision, a guess?"),
    "scope": _("Is it for this project or for all, as you meant it?"),
    "transition": _("Does it replace the right memory, and only that?"),
    "wording": _("Does it add nothing to what you said?"),
}
CODES: dict[str, Mapping[str, object]] = {
    "action": ACTIONS,
    "actor": ACTORS,
    "belief": BELIEFS,
    "question": QUESTIONS,
    "reason": REASONS,
    "subject": SUBJECTS,
    "trace": TRACES,
    # A page has hundreds of verdicts, and `get_name_display` translates every choice each time.
    "check": dict(Check.choices),
    "vote": dict(Vote.choices),
}

_PATTERNS = {
    sentence: re.compile(re.escape(sentence).replace("%s", "(.{1,200})" if sentence.endswith("%s") else "(.{1,200}?)"))
    for sentence in (*SENTENCES, *COMPOSED)
}


def translate(text: str) -> str:
    """Each known sentence in the text. The rest, such as a model's own reason, stays as it is."""
    for sentence, pattern in _PATTERNS.items() if len(text) <= LONGEST_TRANSLATED else ():
        for found in list(pattern.finditer(text)):
            text = text.replace(found[0], gettext(sentence) % found.groups())
    return text


def label(code: str, table: str) -> str:
    return str(CODES[table].get(code, code))
