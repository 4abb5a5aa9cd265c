import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import pytest
from django.utils import timezone

from ledger.models import Source
from review.models import Check, ModelCall, Verdict
from solopup_site.operations.capturing import consolidate_due
from tests.agent import MODEL
from tests.factories import make_memory
from tests.service import Service

RULE = "From now on, always write commit messages in English."


@pytest.fixture
def host(agent):
    agent.model = MODEL
    return agent


def item(quote=RULE, **fields):
    return {"message": "m1", "quote": quote, "text": quote, "kind": "preference", "scope": "project"} | fields


def memories(*items):
    return json.dumps({"memories": items})


def votes(prompt, **other):
    all_for = dict.fromkeys(Check.values, "supported") | other
    return json.dumps({"reviews": [{"label": c["label"], "votes": all_for} for c in json.loads(prompt)["candidates"]]})


def answer(host, call, text, **fields):
    return host.post(f"/calls/{call['id']}/answer", text=text, **fields)["result"]


def relay(host, *proposals, **fields):
    """Run every call: reviews all pass, and the last of `proposals` is repeated. Returns the prompts."""
    script, prompts = list(proposals), []
    while calls := host.post("/calls/lease", provider=MODEL["provider"])["calls"]:
        prompts.append(prompt := calls[0]["prompt"])
        if "candidates" in json.loads(prompt):
            answer(host, calls[0], votes(prompt), **fields)
        else:
            answer(host, calls[0], script.pop(0) if len(script) > 1 else script[0], **fields)
    return prompts


def later(**delta):
    return mock.patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(**delta))


@pytest.mark.parametrize(
    ("vote", "status"), [("supported", "recorded"), ("uncertain", "pending-review"), ("unsupported", "rejected")]
)
def test_a_write_gets_its_status_from_the_hosts_vote(host, vote, status):
    host.hear("Remember that I like my answers short.")
    first = host.write("Likes short answers")
    assert (first["status"], host.texts()) == ("pending-review", [])

    for _ in range(2):  # an answer posted twice counts once
        assert answer(host, first["call"], votes(first["call"]["prompt"], meaning=vote))["status"] == status
    assert list(Verdict.objects.values_list("voter", flat=True)) == ["model"] * 7


def test_a_write_whose_model_keeps_failing_is_judged_by_code(host):
    host.hear(RULE)
    result = host.write(RULE)
    while "call" in result:
        result = answer(host, result["call"], "", error="AUTH")
    assert (result["status"], ModelCall.objects.filter(state="failed").count()) == ("recorded", 3)


def test_capture_proposes_and_reviews_in_separate_calls_and_cues_are_never_shown(host):
    host.capture(RULE)
    assert host.post("/calls/lease", provider="another")["calls"] == []
    relay(host, f"```json\n{memories(item(cues=['提交信息 语言']))}\n```")
    assert list(ModelCall.objects.order_by("id").values_list("purpose", "state")) == [
        ("propose", "answered"),
        ("review", "answered"),
    ]
    [hit] = host.search("提交信息")
    assert hit["text"] == RULE and "提交" not in str(hit)


@pytest.mark.parametrize(
    "bad",
    [
        "",
        "<think>The user wants {English}.</think>",
        memories(item())[:-30],
        "I cannot help with that.",
        memories(item(message="m9")),
        memories(item(replaces="k9")),
        memories(item(quote="Always write in English.")),
    ],
)
def test_a_bad_answer_is_a_failure_and_the_source_stays_queued_for_the_local_judge(host, bad):
    host.capture(RULE)
    [call] = host.post("/calls/lease", provider=MODEL["provider"])["calls"]
    answer(host, call, bad)
    assert Source.objects.get().awaits_capture and host.texts() == []

    relay(host, bad)

    assert ModelCall.objects.filter(state="failed").exclude(error="").count() == ModelCall.objects.count() == 3
    assert host.texts() == [RULE]
    assert host.tool("memory_status")["capture"]["failedCalls"] == 3


def test_good_items_are_applied_beside_a_bad_one(host):
    rules = ["Always use tabs.", "Never push to main.", "Always sign commits.", "Keep money in cents."]
    host.capture(" ".join(rules))
    relay(host, memories(*map(item, rules), item(kind="wish")))
    assert host.texts() == sorted(rules)
    assert "Item 5: kind" in ModelCall.objects.earliest("id").error


def test_a_translated_name_is_vetoed_and_the_users_words_are_kept(host):
    said = "青禾物流的对接人是林晚舟。"
    host.capture(f"记住：{said}")
    relay(host, memories(item(said, text="The contact at Qinghe Logistics is Lin Wanzhou.")))
    assert [hit["text"] for hit in host.search("林晚舟")] == [said]


def test_a_claimed_conflict_between_two_true_things_goes_to_the_owner(host):
    make_memory("Production runs PostgreSQL.", host.project)
    said = "Unit tests run on SQLite."
    host.capture(f"Remember: {said}")
    relay(host, memories(item(said, replaces="k1")))
    assert (host.texts(), host.texts("candidates")) == (["Production runs PostgreSQL."], [said])


def test_prompts_hold_no_private_memory_no_secret_and_no_other_project(host, outsider):
    make_memory("I write commit messages late because of my insomnia.", host.project, private=True)
    make_memory("Commit messages mention Acme.", outsider.project)
    host.capture(f"{RULE} The password is hunter2xyz9.")
    prompts = " ".join(relay(host, memories(item())))
    assert RULE in prompts and not any(word in prompts for word in ("insomnia", "Acme", "hunter2xyz9"))


def test_a_conversation_that_changes_folder_is_never_batched_across_projects(host, outsider):
    host.hear(RULE)
    host.capture("From now on, always sign commits.", cwd=outsider.cwd)
    assert [len(json.loads(prompt)["messages"]) for prompt in relay(host, memories())] == [1, 1]


def test_an_unanswered_call_goes_to_the_local_judge(host):
    host.capture(RULE)
    with later(minutes=3):
        consolidate_due()
    assert (ModelCall.objects.get().state, host.texts()) == ("expired", [RULE])


def test_a_model_that_keeps_failing_is_no_longer_asked(host):
    for text in RULE, "From now on, always use tabs.":
        host.capture(text)
        relay(host, "")
    host.capture("From now on, never push to main.")
    assert (ModelCall.objects.count(), len(host.texts())) == (6, 3)


def test_small_talk_costs_no_call(host):
    host.capture("好的")
    assert host.post("/flush") == {"checkAgainIn": None}
    assert not ModelCall.objects.exists()


def test_the_daily_cap_pauses_background_work_and_says_so(host, settings):
    settings.SOLOPUP_DAILY_TOKENS = 20_000
    at = timezone.now().isoformat()
    host.post("/sources", messages=[{"id": f"m{n}", "text": f"{RULE} ({n})", "at": at} for n in range(200)])
    host.post("/flush")
    relay(host, memories(), inputTokens=2500, outputTokens=500)

    status = host.tool("memory_status")
    assert status["capture"]["paused"] and "paused" in status["problems"][0]
    assert status["capture"]["tokensToday"] <= 20_000 and status["capture"]["queuedMessages"] > 0
    host.hear("Use tabs.")
    call = host.write("Use tabs.")["call"]
    assert answer(host, call, votes(call["prompt"]))["status"] == "recorded"

    with later(days=1):
        relay(host, memories(), inputTokens=10)
        calls = ModelCall.objects.count()
    with later(days=2):
        consolidate_due()
    assert (Source.objects.filter(awaits_capture=True).count(), ModelCall.objects.count()) == (0, calls)


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        prompt = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][1]["content"]
        self.server.seen.append(dict(self.headers))
        text = (
            votes(prompt)
            if "candidates" in json.loads(prompt)
            else memories(item(text="Write commit messages in English"))
        )
        usage = {"prompt_tokens": 70, "completion_tokens": 7}
        self.send_response(200 if len(self.server.seen) > 1 else 500)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": text}}], "usage": usage}).encode())


def test_an_openai_compatible_endpoint_judges_on_the_worker(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Endpoint)
    server.seen = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    env = {"SOLOPUP_LLM_URL": f"http://127.0.0.1:{server.server_port}/v1", "SOLOPUP_LLM_MODEL": "scripted"}
    with (
        server,
        Service(tmp_path / "home", OPENAI_API_KEY="the-users-own", OPENAI_ORG_ID="the-users-own", **env) as service,
    ):
        agent = service.agent(tmp_path / "shop")
        agent.capture(RULE)
        assert agent.texts() == ["Write commit messages in English"]
        assert agent.tool("memory_status")["capture"]["tokensToday"] == 154
        server.shutdown()
    assert "the-users-own" not in str(server.seen)
