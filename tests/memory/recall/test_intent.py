"""Telling self-contained messages from tasks. None of these messages is among those fitted on."""

import pytest

from memory.briefing.choosing import relevant
from memory.recall import embedding, indexer
from memory.recall.search import prepare_query
from tests.factories import make_memory


@pytest.mark.parametrize(
    ("task", "question"),
    [
        ("Put Redis in front of the pricing endpoint", "What is a Redis sorted set?"),
        ("给订单服务加上消息队列", "消息队列的原理是什么"),
        ("幫我把會員資料搬到新的資料庫", "什麼是關聯式資料庫"),
    ],
)
def test_a_task_is_told_from_a_textbook_question_on_the_same_subject(model, task, question):
    assert prepare_query(task).self_contained < 0.5 < prepare_query(question).self_contained


def test_a_memory_comes_with_the_task_but_not_with_the_textbook_question(project, model):
    make_memory("Our Docker images are built on Debian slim.", project)
    indexer.catch_up()
    assert relevant(project_id=project.pk, message="Containerise the billing service", limit=8)
    assert not relevant(project_id=project.pk, message="What is a container, in computing?", limit=8)


def test_another_model_leaves_messages_undecided_and_still_briefs(project, settings, empty_cache, make_tiny_model):
    settings.SOLOPUP_EMBEDDING = str(make_tiny_model("other", size=64))
    assert embedding.load(), embedding.describe()
    make_memory(text := "Deploy on Thursdays", project)
    indexer.catch_up()
    assert prepare_query("hello").self_contained == prepare_query(text).self_contained == 0.5
    assert relevant(project_id=project.pk, message=text, limit=8)
