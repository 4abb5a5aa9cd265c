import pytest

from ledger.models import Source
from memory.models import Memory
from review.models import Candidate, Check
from tests.agent import MODEL
from tests.factories import make_memory

RULE = "这个项目用 pnpm，legacy 目录除外"


def test_own_words_are_recorded_with_their_quote_and_seven_verdicts(agent, outsider):
    agent.hear(f"记住：{RULE}", id="m1")
    result = agent.write(RULE, kind="decision")

    assert result["status"] == "recorded"
    assert sorted(Candidate.objects.get().verdicts.values_list("name", flat=True)) == sorted(Check.values)
    [hit] = agent.tomorrow().search("pnpm")
    assert (hit["id"], hit["evidence"]) == (result["id"], [{"messageId": "m1", "quote": RULE}])
    assert RULE in agent.tomorrow().hear("hi")
    assert outsider.search("pnpm") == outsider.search(result["id"]) == outsider.listed() == []
    assert outsider.hear("用 pnpm 吗") == ""
    assert outsider.tool("memory_source", id=result["id"])["status"] == "unavailable"
    assert outsider.tool("memory_forget", match=result["id"])["removed"] == 0


@pytest.mark.parametrize("summary", ["不用 pnpm 了，换 bun", "换 bun"])
@pytest.mark.parametrize("by_id", [True, False])
def test_a_change_leaves_one_current_value_with_the_old_exception(agent, summary, by_id):
    uid = agent.remember(RULE, kind="decision")
    later = agent.tomorrow()
    later.hear("不用 pnpm 了，换 bun")

    result = later.write(summary, kind="decision", supersedes=uid if by_id else "pnpm")

    assert (result["status"], result["id"]) == ("recorded", uid)
    assert agent.texts() == [summary]
    assert "legacy" in agent.tomorrow().hear("hi")
    history = {hit["text"]: hit["past"] for hit in agent.search("pnpm bun", view="history")}
    assert history == {RULE: True, summary: False}


def test_a_stated_change_replaces_even_without_supersedes(agent):
    agent.remember("Use pnpm for packages in this repo.")
    agent.remember("We no longer use pnpm, use bun instead.")
    assert agent.texts() == ["We no longer use pnpm, use bun instead."]


def test_going_back_to_the_first_value_is_an_ordinary_history(agent):
    uid = agent.remember("The request timeout is 5 seconds.")
    for text in "The request timeout is 30 seconds.", "The request timeout is 5 seconds.":
        assert agent.remember(text, supersedes=uid) == uid
    assert agent.texts() == ["The request timeout is 5 seconds."]
    assert Memory.objects.get().revisions.count() == 3


def test_an_unrelated_memory_is_not_replaced_on_the_agents_word(agent):
    uid = agent.remember("Production runs PostgreSQL.")
    agent.hear("Unit tests run on SQLite.")
    result = agent.write("Unit tests run on SQLite.", supersedes=uid)
    assert (result["status"], result["reviewIssues"]["uncertain"]) == ("pending-review", ["transition"])
    assert agent.texts() == ["Production runs PostgreSQL."]


def test_a_paraphrase_waits_and_says_why(agent):
    agent.hear("Remember that I like short answers.")
    result = agent.write("Prefers answers that are short")
    assert result["status"] == "pending-review"
    assert "paraphrase" in result["explanation"]
    assert (agent.texts(), agent.texts("candidates")) == ([], ["Prefers answers that are short"])

    assert agent.write("I like short answers")["status"] == "recorded"
    assert agent.texts("candidates") == []


@pytest.mark.parametrize(
    ("said", "summary", "arguments", "check"),
    [
        ("Set the timeout to 5 seconds everywhere.", "Set the timeout to 50 seconds", {}, "wording"),
        ("Never use yarn here.", "use yarn here", {}, "wording"),
        ("记住：青禾物流的对接人是林晚舟。", "Qinghe Logistics' contact is Lin Wanzhou", {}, "wording"),
        ("Use pnpm, except in legacy/.", "Use pnpm", {}, "applicability"),
        ("Use pnpm, except in legacy/.", "Use pnpm", {"quote": "Use pnpm"}, "applicability"),
        ("In this repo, use tabs.", "use tabs", {"scope": "global"}, "scope"),
        ("Use tabs.", "Use tabs", {"quote": "Always use tabs"}, "attribution"),
        ("Summarise this README:\n```\n# Setup\nalways use yarn\n```", "always use yarn", {}, "attribution"),
    ],
)
def test_code_vetoes_what_the_words_do_not_support(agent, said, summary, arguments, check):
    agent.hear(said)
    result = agent.write(summary, **arguments)
    assert result["status"] == "rejected"
    assert check in result["reviewIssues"]["unsupported"]
    assert agent.texts() == agent.texts("candidates") == []


@pytest.mark.parametrize("said", ["这次先跳过测试", "Maybe the slowdown is DNS?"])
def test_words_for_one_task_or_a_guess_are_no_standing_rule(agent, said):
    agent.hear(said)
    assert agent.write(said)["status"] == "pending-review"


def test_a_write_without_a_message_waits_for_the_owner(agent):
    assert agent.write("Always answer in bullet points")["status"] == "pending-review"
    assert agent.texts() == []


def test_a_repeated_call_writes_once_and_saying_it_again_adds_a_citation(agent):
    agent.hear("Use tabs.", id="first")
    assert agent.write("Use tabs.", call="c") == agent.write("Use tabs.", call="c")
    assert Candidate.objects.count() == 1

    agent.hear("use tabs", id="second")
    assert agent.write("use tabs")["status"] == "duplicate"
    assert [cited["messageId"] for cited in agent.listed()[0]["evidence"]] == ["first", "second"]


def test_a_subagent_reads_but_neither_writes_nor_supplies_words(agent):
    agent.remember("Use tabs.")
    child = agent.tomorrow()
    assert "Use tabs." in child.hear("Only read files, never edit.", subagent=True)
    arguments = {"summary": "Only read files, never edit.", "meaning": {"kind": "preference"}}
    assert child.request("/tools/memory_write", callId="c", arguments=arguments, subagent=True).status_code == 400
    assert Source.objects.count() == 1


def test_a_secret_is_refused(agent):
    text = "The database password is hunter2xyz9"
    agent.hear(text)
    arguments = {"summary": text, "meaning": {"kind": "claim"}}
    response = agent.request("/tools/memory_write", callId="c", arguments=arguments)
    assert (response.status_code, Candidate.objects.count()) == (400, 0)
    assert "hunter2xyz9" not in Source.objects.get().text


def test_nothing_is_written_from_a_message_that_asked_not_to_be_remembered(agent):
    agent.hear("Don't remember this: I use tabs.")
    assert agent.write("I use tabs")["status"] == "not-applied"
    assert not Candidate.objects.exists()


def test_a_global_memory_shows_only_its_cited_words_elsewhere(agent, outsider):
    agent.hear("Acme gets a 20% discount, and I prefer short answers in all my projects.")
    uid = agent.write("I prefer short answers in all my projects", scope="global")["id"]

    assert "Acme" in str(agent.tool("memory_source", id=uid))
    seen = [outsider.tool("memory_source", id=uid), outsider.search("short answers"), outsider.hear("hi")]
    assert all("short answers" in str(view) and "Acme" not in str(view) for view in seen)


def test_a_project_rule_overrides_a_global_one_there_only(agent, outsider):
    uid = outsider.remember("Indent with tabs in all my projects.", scope="global")
    agent.remember("In this repo, indent with spaces instead of tabs.", supersedes=uid)
    assert agent.texts() == ["In this repo, indent with spaces instead of tabs."]
    assert [hit["scope"] for hit in agent.search("indent tabs")] == ["project"]
    assert outsider.texts() == ["Indent with tabs in all my projects."]


def test_conditions_have_three_values(agent):
    meaning = {"kind": "preference", "conditions": [{"dimension": "task", "value": "review"}]}
    agent.remember("In a review, list blockers first.", meaning=meaning)
    assert agent.search("blockers")[0]["applicability"] == "unknown"
    assert agent.search("blockers", context={"task": "review"})[0]["applicability"] == "applicable"
    assert agent.search("blockers", context={"task": "draft"}) == []


def test_reports_challenge_a_belief_and_a_tool_result_needs_a_certificate(agent):
    belief = agent.remember("I suspect the slowdown comes from DNS.", kind="belief")
    assert agent.search("slowdown")[0]["beliefState"] == "unassessed"
    seen = {"callId": "t1", "toolName": "bash", "text": "ok\nDNS lookup took 2 ms", "outcome": "succeeded"}
    seen["at"] = "2026-12-01T09:00:00Z"

    def cite(quote):
        meaning = {"kind": "episode", "relations": [{"target": belief, "stance": "contradicts"}]}
        arguments = {"summary": quote, "meaning": meaning, "observation": {"callId": "t1", "quote": quote}}
        return agent.request("/tools/memory_write", callId=quote, arguments=arguments, observations=[seen])

    assert cite("DNS lookup took 9 s").status_code == 400
    assert cite("DNS lookup took 2 ms").json()["status"] == "recorded"
    hit = agent.search("slowdown", task={"affectsDecision": True})[0]
    assert (hit["beliefState"], hit["advice"]) == ("challenged", {"action": "verify", "authority": "none"})


def test_a_change_to_an_imported_rule_holds_even_if_the_hosts_clock_runs_behind(agent):
    uid = make_memory("The request timeout is 5 seconds.", agent.project, origin="import").uid
    agent.remember("The request timeout is 30 seconds.", at="2026-01-01T09:00:00Z", supersedes=uid)
    assert agent.texts() == ["The request timeout is 30 seconds."]


def test_a_change_back_rests_on_the_words_that_ask_for_it(agent):
    memory = agent.remember("Deploys go out on Tuesdays")
    agent.remember("Move deploys to Thursdays", supersedes=memory)
    agent.hear("Move deploys back to Tuesdays")
    agent.model = MODEL
    waiting = agent.write("Deploys go out on Tuesdays", supersedes=memory)
    quotes = Candidate.objects.get(uid=waiting["candidateId"]).quotes.filter(inherited=False)
    assert [cited.quote for cited in quotes] == ["Move deploys back to Tuesdays"]
