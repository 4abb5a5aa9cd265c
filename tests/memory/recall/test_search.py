"""Search by keywords alone, as on a first run without the model."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memory.curating import mark_private, move_memory
from memory.forgetting import bring_back_memory, forget_memory
from memory.models import Span
from memory.publishing import Entry, create_memories, revise_memory
from memory.recall.search import rank, search
from tests.factories import ConversationFactory, ProjectFactory, RevisionFactory, SourceFactory, make_entry, make_memory


def find(project, query, **options):
    return [hit["text"] for hit in search(project_id=project.pk, query=query, **options)]


def day(month, number):
    return datetime(2026, month, number, 12, tzinfo=UTC)


def remember_words(source, words):
    start = source.text.index(words)
    entry = Entry(RevisionFactory(text=words, project=source.project), [Span(source, start, start + len(words))])
    return create_memories([entry], actor="user")[0]


def test_a_two_character_word_is_found_among_many(project):
    source = SourceFactory(project=project)
    others = [
        f"{service}服务的{thing}由{team}负责"
        for service in ("订单", "支付", "库存", "用户", "物流")
        for thing in ("日志", "存储", "告警", "缓冲区", "集群", "文档", "接口", "发布")
        for team in ("一组", "二组", "平台组", "外包", "运维")
    ]
    wanted = "订单服务的缓存统一用redis7集群"
    entries = [Entry(RevisionFactory(text=text, project=project), [Span.whole(source)]) for text in [wanted, *others]]
    create_memories(entries, actor="user")

    for query in "缓存", "redis7", "Redis", "订单缓存用什么":
        assert find(project, query)[0] == wanted


@pytest.mark.parametrize("query", ["备份", "发布", "数据库", "资料库", "資料庫"])
def test_simplified_finds_traditional_and_the_quote_stays_as_said(project, query):
    make_memory("發佈前先備份資料庫", project)
    [hit] = search(project_id=project.pk, query=query)
    assert hit["text"] == hit["evidence"][0]["quote"] == "發佈前先備份資料庫"


@pytest.mark.parametrize("query", ["src/api/v2/orders.py", "v2.10.1", "C++", "MAX_RETRIES", "{{}}", "->"])
def test_names_with_punctuation_are_found_as_typed(project, query):
    wanted = "In src/api/v2/orders.py (v2.10.1, C++) MAX_RETRIES maps {{}} -> none."
    make_memory(wanted, project)
    make_memory("In src/orders/v2/api.py (v2.1.10, C) RETRIES_MAX maps to none.", project)
    assert find(project, query)[0] == wanted


@pytest.mark.parametrize("query", ["penguins", "火星探测器", "", "   "])
def test_a_query_that_matches_nothing_returns_nothing(project, query):
    make_memory("Restart the server after a deploy", project)
    make_memory("服务器每周一重启，测完再上线", project)
    assert find(project, query) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, max_examples=60)
@given(st.text(st.characters()) | st.from_regex(r"(in|9999|0000|2026|31|0|13|may|月|年|日|-|/| ){1,8}", fullmatch=True))
def test_any_text_is_a_valid_query(project, query):
    if not find(project, "tabs"):
        make_memory("Indent with tabs", project)
    for view in "current", "history", "sources":
        assert find(project, query, view=view) in ([], ["Indent with tabs"])


def test_exact_mode_is_a_case_sensitive_substring(project):
    make_memory("Call getUserById first", project, cues="getuserbyid lookup")
    assert find(project, "UserBy", mode="exact") == find(project, "UserBy", mode="exact", view="sources") != []
    assert find(project, "userby", mode="exact") == []


def test_cues_find_a_memory_but_are_never_shown(project):
    make_memory("回滚之前先通知值班同事", project, cues="rollback on-call")
    [hit] = search(project_id=project.pk, query="who do I tell before a rollback?")
    assert "rollback" not in str(hit)


def test_a_project_sees_its_own_and_global_memories_only(project):
    other = ProjectFactory()
    mine, theirs = make_memory("Deploy on Monday", project), make_memory("Deploy on Tuesday", other)
    make_memory("Deploy with care", None)

    assert sorted(find(project, "deploy")) == ["Deploy on Monday", "Deploy with care"]
    assert find(project, "deploy", scope="project") == find(project, "deploy", view="sources") == ["Deploy on Monday"]
    assert find(project, "deploy", scope="global") == ["Deploy with care"]
    assert (find(project, mine.uid), find(project, theirs.uid)) == (["Deploy on Monday"], [])
    assert search(project_id=None, query="deploy", view="sources") == []
    for view in "current", "history", "sources":
        assert len(rank(project_id=None, query="deploy", view=view, everywhere=True)) == 3

    move_memory(theirs, project=project)
    assert "Deploy on Tuesday" in find(project, "deploy")


def test_other_projects_do_not_sway_the_order(project):
    for text in "Redis holds sessions", "Redis holds queues", "Kafka holds events":
        make_memory(text, project)
    alone = find(project, "redis kafka")
    other = ProjectFactory()
    for number in range(30):
        make_memory(f"Kafka topic {number}", other)
    assert find(project, "redis kafka") == alone
    assert alone[0] == "Kafka holds events"


@pytest.mark.parametrize("view", ["current", "history", "sources"])
def test_private_words_are_found_only_on_request(project, view):
    memory = make_memory("The gate code is in the blue folder", project)
    assert find(project, "gate", view=view)
    mark_private(memory, private=True)
    assert find(project, "gate", view=view) == find(project, "gate", view=view, everywhere=True) == []
    assert find(project, "gate", view=view, include_private=True)


def test_past_values_are_in_history_only_and_marked(project):
    memory = make_memory("The timeout is 5 seconds", project, said_at=day(1, 10))
    assert find(project, "timeout") == ["The timeout is 5 seconds"]
    revise_memory(memory, make_entry("The timeout is 9 seconds", project, said_at=day(3, 10)), actor="user")

    assert find(project, "timeout") == ["The timeout is 9 seconds"]
    assert [hit["past"] for hit in search(project_id=project.pk, query="timeout", view="history")] == [False, True]
    for view in "history", "sources":
        assert find(project, "timeout", view=view, as_of=day(2, 1)) == ["The timeout is 5 seconds"]
        assert find(project, "timeout", view=view, as_of=day(1, 1)) == []


def test_a_memory_leaves_the_current_view_the_moment_it_expires(project, monkeypatch):
    end = timezone.now() + timedelta(hours=1)
    make_memory("No releases today", project, expires_at=end)
    assert find(project, "releases")
    monkeypatch.setattr(timezone, "now", lambda: end)
    assert find(project, "releases") == []
    assert search(project_id=project.pk, query="releases", view="history")[0]["state"] == "expired"


def test_context_leaves_out_what_it_rules_out_and_the_limit_is_still_filled(project):
    make_memory("Write formally", project, conditions=[{"dimension": "audience", "value": "client"}])
    make_memory("Write short sentences in plain words", project)
    assert len(find(project, "write")) == 2
    assert find(project, "write", context={"audience": "team"}, limit=1) == ["Write short sentences in plain words"]


def test_forgotten_words_cannot_be_found_or_seen_until_brought_back(project):
    source = SourceFactory(project=project, text="Fix the login page. The codename is Bluebird.")
    memory = remember_words(source, "The codename is Bluebird.")
    assert find(project, "bluebird", view="sources") == [source.text]

    forget_memory(memory, actor="owner")
    for view in "current", "history", "sources":
        assert find(project, "bluebird", view=view) == find(project, "Bluebird", view=view, mode="exact") == []
    [hit] = search(project_id=project.pk, query="login", view="sources")
    assert "Bluebird" not in str(hit)

    bring_back_memory(memory, actor="owner")
    assert find(project, "bluebird", view="sources") == [source.text]
    assert find(project, "bluebird") == ["The codename is Bluebird."]


def test_a_message_that_was_hidden_whole_returns_too(project):
    memory = make_memory("The codename is Bluebird", project)
    forget_memory(memory, actor="owner")
    assert find(project, "bluebird", view="sources") == []
    bring_back_memory(memory, actor="owner")
    assert find(project, "bluebird", view="sources") == ["The codename is Bluebird"]


@pytest.mark.parametrize("filler", ["The build printed a line of output. ", "构建输出了一行日志"])
def test_a_long_message_is_searchable_throughout_and_shows_the_part_that_matched(project, filler):
    SourceFactory(project=project, text=f"{filler * 3000}钥匙在花盆下 under the flowerpot {filler * 3000}")
    for query in "flowerpot", "花盆":
        [text] = find(project, query, view="sources")
        assert query in text
        assert len(text) <= 1500
    assert len(find(project, filler, view="sources")) == 1


@pytest.mark.parametrize("query", ["the invoice in March", "invoice 2026-03-04", "3月4日的 invoice", "三月的 invoice"])
def test_a_date_in_the_query_favours_what_was_said_then(project, query):
    for month, client in (1, "Alder"), (3, "Birch"), (6, "Cedar"):
        SourceFactory(project=project, text=f"Send the invoice to {client}", said_at=day(month, 4))
    assert find(project, query, view="sources")[0] == "Send the invoice to Birch"


def test_the_conversation_around_a_message_counts(project):
    talk = ConversationFactory()
    SourceFactory(project=project, conversation=talk, text="Now for the staging cluster.")
    SourceFactory(project=project, text="Something else, in another window.")
    SourceFactory(project=project, conversation=talk, text="Its port is 7001.")
    SourceFactory(project=project, text="Its port is 9002.")
    found = find(project, "staging port", view="sources")
    assert found.index("Its port is 7001.") < found.index("Its port is 9002.")


def test_a_write_that_was_rolled_back_leaves_no_trace(project):
    with transaction.atomic():
        make_memory("Use yarn", project)
        assert find(project, "yarn") == find(project, "yarn", view="sources") == ["Use yarn"]
        transaction.set_rollback(True)
    make_memory("Use pnpm", project)
    for view in "current", "sources":
        assert (find(project, "yarn", view=view), find(project, "pnpm", view=view)) == ([], ["Use pnpm"])


@pytest.mark.parametrize("at", ["0001-01-01T00:00:00+14:00", "0001-01-02T00:00:00Z", "9999-12-31T23:59:59-12:00"])
def test_a_message_with_an_absurd_time_does_not_break_search(agent, at):
    agent.hear("The timeout is five seconds")
    agent.request("/turns", message={"id": "odd", "text": "Another timeout", "at": at})
    assert agent.search("the timeout in March", view="sources")


def test_a_hash_matches_itself_and_not_the_numbers_in_it(project):
    make_memory("Support Android 9 and Node 41", project)
    assert find(project, "9d41be07") == []
    make_memory("The regression came in with 9d41be07", project)
    assert find(project, "9d41be07") == ["The regression came in with 9d41be07"]
