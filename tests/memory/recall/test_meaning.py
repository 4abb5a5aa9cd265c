"""Search and briefings with the real model, and briefings without it."""

import pytest

from memory.briefing.choosing import relevant
from memory.models import Revision
from memory.recall import indexer
from memory.recall.search import search
from tests.factories import ProjectFactory, make_memory

ROLLBACK, MIGRATIONS = "回滚之前先通知值班同事", "Ask before running database migrations."
OTHERS = [
    "Tell the designer before changing a colour.",
    "Who owns billing: Priya.",
    "Invoices are sent on the first of the month.",
    "Ticket PAY-4821 is about duplicate refunds.",
    "Ticket PAY-4812 is about duplicate refunds.",
    "日志里不许打印手机号",
    "运行测试之前先清空缓存目录",
    "周报发给陈立",
]


@pytest.fixture
def project(project):
    for text in ROLLBACK, MIGRATIONS, *OTHERS:
        make_memory(text, project)
    return project


@pytest.fixture
def embedded(project, model):
    indexer.catch_up()


def find(project, query):
    return [hit["text"] for hit in search(project_id=project.pk, query=query)]


def choose(project, message):
    return [Revision.objects.get(pk=pk).text for pk in relevant(project_id=project.pk, message=message, limit=8)]


def test_a_question_finds_its_answer_in_the_other_language(project, embedded):
    assert find(project, "who do I tell before a rollback?")[0] == ROLLBACK
    assert find(project, "跑数据库迁移之前要做什么")[0] == MIGRATIONS


def test_keywords_tell_near_twins_apart(project, embedded):
    for ticket in "PAY-4821", "PAY-4812":
        assert ticket in find(project, f"ticket {ticket} duplicate refunds")[0]


def test_a_fresh_write_is_found_by_meaning_at_once(project, embedded):
    make_memory("我对花生过敏", project)
    assert find(project, "peanut allergy")[0] == "我对花生过敏"


def test_nonsense_finds_nothing_and_an_unrelated_topic_seldom_does(project, embedded):
    assert find(project, "qzxv wkjh") == find(project, "8c1f77e0b2") == []
    topics = ["medieval castle sieges", "sourdough starter", "jazz chords", "glaciers", "knitting a scarf"]
    topics += ["恐龙是怎么灭绝的", "红烧肉的做法", "唐诗", "羽毛球", "南极的企鹅"]
    assert sum(bool(find(project, topic)) for topic in topics) <= 2


@pytest.mark.parametrize("with_model", [True, False])
def test_a_briefing_takes_what_bears_on_the_message_and_is_otherwise_empty(project, request, with_model):
    if with_model:
        request.getfixturevalue("embedded")
    assert choose(project, "Add a column and run the migration")[0] == MIGRATIONS
    assert choose(project, "线上出问题了，马上回滚")[0] == ROLLBACK
    for message in "", "ok", "好的，继续", "thanks!", "What is the tallest mountain?", "?!":
        assert choose(project, message) == []


def test_the_request_is_found_at_either_end_of_a_long_paste(project, embedded):
    paste, request = "lorem ipsum dolor sit amet\n" * 9000, "Now run the database migrations."
    assert MIGRATIONS in choose(project, f"{request}\n{paste}")
    assert MIGRATIONS in choose(project, f"{paste}\n{request}")


def test_private_memories_and_other_projects_never_reach_a_briefing(project):
    make_memory("The safe is behind the painting", project, private=True)
    make_memory("The safe is under the stairs", ProjectFactory())
    assert choose(project, "Where is the safe?") == []


def test_a_small_store_is_not_listed_whole_after_the_one_match(store, model):
    project, wanted = ProjectFactory(), "Deploys go out on Thursdays"
    for text in wanted, "Write commit messages in English", "邮件模板里不要用感叹号", "老客户续费一律打八折":
        make_memory(text, project)
    indexer.catch_up()
    for query in "deploy", "when do we release", "哪天部署":
        assert find(project, query) == [wanted]
