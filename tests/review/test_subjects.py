import pytest

from memory.models import Revision
from review.subjects import carry_context


def change(agent, old, new):
    """Returns the memory's line in tomorrow's briefing."""
    agent.remember(new, supersedes=agent.remember(old))
    return agent.tomorrow().hear("hello").splitlines()[2].partition("] ")[2]


@pytest.mark.parametrize(
    ("old", "new", "context"),
    [
        ("The API timeout is 10 seconds", "Make that 30 seconds", "The API timeout is …"),
        ("接口超时设为五秒", "改成十秒吧", "接口超时设为…"),
        ("The on-call lead is Priya", "It's Marcus now, Priya left", "The on-call lead is …"),
        ("Use tabs for indentation", "Use spaces instead", "Use … for indentation"),
        ("Staging runs PostgreSQL 14.", "We upgraded to PostgreSQL 16", "Staging runs PostgreSQL …."),
        ("The API timeout is 10 seconds", "Raise the API timeout to 30 seconds", ""),
        ("Keep answers formal", "Loosen up", ""),  # the old value cannot be told from its subject
    ],
)
def test_a_short_change_keeps_its_subject_and_not_the_old_value(old, new, context):
    assert carry_context(Revision(text=old), new) == context


def test_the_subject_is_kept_once_and_dropped_when_the_words_have_it():
    old = Revision(context="Network › The API timeout is …", text="Make that 30 seconds")
    assert carry_context(old, "Make it 60 seconds") == old.context
    assert carry_context(old, "The API timeout is 10 seconds") == "Network"


def test_the_subject_is_shown_found_and_cited(agent):
    line = change(agent, "Our staging database is PostgreSQL 14", "We upgraded to PostgreSQL 16")
    assert line == "Our staging database is PostgreSQL … › We upgraded to PostgreSQL 16"
    [hit] = agent.search("staging")
    assert [cited.get("inherited", False) for cited in hit["evidence"]] == [False, True]


def test_the_old_value_is_not_inherited_as_a_condition(agent):
    assert change(agent, "Deploys go out on Tuesdays", "Move deploys to Thursdays") == "Move deploys to Thursdays"


def test_a_condition_beside_the_value_is_inherited(agent):
    line = change(agent, "If a job takes over 5 seconds, retry after 10 seconds", "Retry after 30 seconds instead")
    assert line == "Retry after 30 seconds instead (only when: If a job takes over 5 seconds)"
