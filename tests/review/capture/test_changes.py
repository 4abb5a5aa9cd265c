"""A change of mind, with the real embedding model and without it."""

import pytest

from memory.models import Revision
from memory.recall import embedding
from tests.real_model import load_real_model


@pytest.fixture(autouse=True, params=["auto", "off"])
def _embedding(request, settings):
    if request.param == "auto":
        load_real_model(settings)
    else:
        assert not embedding.load()


def say(agent, *messages):
    for message in messages:
        agent.tomorrow().capture(message)


def test_a_value_changes_and_changes_back_with_its_exception(agent):
    for message, value in [
        ("记住：这个项目用 pnpm，legacy 目录除外", "用 pnpm"),
        ("不用 pnpm 了，换 bun", "换 bun"),
        ("还是换回 pnpm 吧", "换回 pnpm"),
    ]:
        say(agent, message)
        [memory] = agent.listed()
        assert value in memory["text"] and "legacy" in memory["except"][0]["value"]
    assert (Revision.objects.count(), agent.texts("candidates")) == (3, [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Production runs PostgreSQL.", "Unit tests run on SQLite."),
        ("Access tokens expire after 15 minutes.", "Refresh tokens last 30 days."),
        ("线上数据库是 MySQL", "本地开发用 SQLite"),
    ],
)
def test_a_like_fact_about_another_subject_is_kept_beside_the_first(agent, first, second):
    say(agent, f"Remember: {first}", second)
    assert agent.texts() == sorted([first, second])


def test_a_change_is_read_with_the_complaint_that_explains_it(agent):
    say(agent, "Remember: Releases happen every Friday afternoon.")
    say(agent, "Friday releases keep ruining weekends. Let's do Tuesday mornings going forward.")
    [text] = agent.texts()
    assert "Tuesday" in text


def test_a_successor_is_never_current_beside_the_one_who_left(agent):
    say(agent, "Remember: Marta is the contact at the printer.")
    say(agent, "Marta left. Deal with Owen at the printer from now on.")
    assert "Marta is the contact at the printer." not in agent.texts() or agent.texts("candidates")
    assert len(agent.texts()) == 1


def test_a_change_in_the_other_language_is_applied_or_put_to_the_owner(agent):
    say(agent, "Remember: Deploys go out on Thursdays", "算了，还是改回周二发布")
    assert len(agent.texts()) == 1
    assert "周二" in str(agent.texts() + agent.texts("candidates"))


@pytest.mark.parametrize(
    ("memory", "message"),
    [("週報週五交", "上週的週報我週一才交，被念了"), ("We deploy on Tuesdays.", "Last week we deployed on Thursday.")],
)
def test_what_happened_once_retires_nothing(agent, memory, message):
    say(agent, f"Remember: {memory}", message)
    assert memory in agent.texts()
