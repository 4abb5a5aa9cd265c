from datetime import timedelta
from unittest import mock

import pytest
from django.conf import settings
from django.utils import timezone

from ledger.barriers import add_barriers
from ledger.errors import Refused
from ledger.folders import identify
from ledger.models import Backup, Barrier, Conversation, Project, Source
from ledger.snapshots import shelf
from memory.curating import fold_memory, move_memory
from memory.forgetting import bring_back_memory, forget_memory
from memory.mirror import find_mirror, refresh_mirror
from memory.models import Memory, Revision
from memory.recall.models import Vector
from review.importers.markdown import import_markdown
from review.models import Candidate, ModelCall
from review.owner import approve
from solopup_site.operations import erasing
from solopup_site.operations.backing_up import back_up
from solopup_site.operations.health import describe_health
from tests.agent import MODEL
from tests.factories import make_memory
from tests.keeping import erase, restore, snapshot
from tests.residue import find_residue
from tests.review.llm.test_calls import answer, item, memories, relay, votes

WORD = "zorblax"
RULE = "Always sign releases with the zorblax key"
OTHER = "Always write commit messages in English"
EARLIER = (timezone.now() - timedelta(hours=1)).isoformat()


@pytest.mark.parametrize(("rule", "word"), [(RULE, WORD), ("以后发版前一律先通知林晚舟", "林晚舟")])
def test_the_words_leave_every_row_and_file(agent, tmp_path, rule, word):
    uid = agent.remember(rule)
    agent.hear("thanks", before=f"Noted, I will keep {word} in mind.")
    later = agent.tomorrow()
    assert word in later.hear("Cut a release.")
    later.hear(f"As I said: {rule.upper()}. Go.", before=f"You told me: **{rule}**.")
    Vector.objects.create(source=Source.objects.earliest("id"), model="m", digest="d", data=word.encode())
    refresh_mirror()
    edited = next(find_mirror().glob("projects/*/MEMORY.md"))
    edited.write_bytes(edited.read_bytes() + b"my note")
    refresh_mirror(everything=True)
    restore(snapshot(tmp_path / "mine"))  # leaves the replaced data on the shelf
    old = back_up(reason="daily").path
    (settings.SOLOPUP_HOME / "service.log").write_text(f"ValueError: {rule}", encoding="utf-8")

    plan = erase(uid)

    assert find_residue(word) == find_residue(word.upper()) == []
    assert old in plan.copies and any("set-aside" in path for path in plan.copies)
    assert any(str(tmp_path / "mine") in place for place in plan.unreached)
    assert [path.name.partition("-")[2] for path in shelf.list_copies()] == ["erasure"]
    assert Backup.objects.get(reason="erasure").verified_at
    assert all(word not in str(agent.search(word, view=view)) for view in ("current", "history", "sources"))


def test_other_memories_of_the_message_stay_whole(agent):
    agent.hear(f"Remember two things. {RULE}. {OTHER}.")
    uid = agent.write(RULE)["id"]
    agent.write(OTHER)

    assert erase(uid).altered == []

    assert [(m["text"], m["evidence"][0]["quote"].rstrip(".")) for m in agent.listed()] == [(OTHER, OTHER)]
    assert Source.objects.get().text.replace("█.", "██") == f"Remember two things. {'█' * (len(RULE) + 1)} {OTHER}."


def test_a_memory_that_cites_or_repeats_the_words_loses_only_them(agent):
    both = f"{RULE}, and always squash before merging"
    agent.hear(both)
    uid = agent.write(RULE)["id"]
    longer = agent.write(both)["id"]
    assert len(agent.search(WORD)) == 2

    assert [memory["id"] for memory in erase(uid).altered] == [longer]

    assert agent.texts() == [f"{'█' * len(RULE)}, and always squash before merging"]
    assert find_residue(WORD) == agent.search(WORD) == []
    erasing.apply_barriers()
    assert len(agent.texts()) == 1


def test_another_projects_own_words_stay_and_the_preview_says_so(agent, outsider):
    uid, theirs = agent.remember(RULE), outsider.remember(RULE)
    assert any(theirs in place for place in erase(uid).unreached)
    assert (agent.texts(), outsider.texts(), outsider.listed()[0]["evidence"][0]["quote"]) == ([], [RULE], RULE)


def test_the_reply_that_arrives_afterwards_is_not_kept(agent):
    uid = agent.remember(RULE)
    listener = agent.tomorrow()
    listener.hear("Cut a release.")
    erase(uid)
    for conversation in agent, listener:
        conversation.hear("ok", before="Signed with zorblax.")
    agent.hear("and then?", before="Then we tag it.")
    assert find_residue(WORD) == []
    assert Source.objects.latest("id").assistant_before == "Then we tag it."


@pytest.mark.parametrize("kind", ["memory", "source", "conversation", "project"])
def test_nothing_returns_by_replay_or_restore_but_it_can_be_said_anew(agent, outsider, tmp_path, kind):
    def replay():
        agent.hear(RULE, id="said", at=EARLIER)
        result = agent.write(RULE)
        agent.capture("thanks", id="next", at=EARLIER, before="I will sign with zorblax.")
        return result

    outsider.remember(OTHER)
    before = snapshot(tmp_path / "before")
    agent.hear(RULE, id="said", at=EARLIER)
    unsaved = snapshot(tmp_path / "unsaved")
    memory = Memory.objects.get(uid=replay()["id"])
    saved = snapshot(tmp_path / "saved")
    source = Source.objects.get(message_id="said")

    erase({"memory": memory, "source": source, "conversation": source.conversation, "project": source.project}[kind])

    for folder in None, saved, unsaved, before:
        assert not folder or WORD not in str(restore(folder))
        assert find_residue(WORD) == []
        agent.capture(RULE, id="said", at=EARLIER)
        agent.capture("thanks", id="next", at=EARLIER, before="I will sign with zorblax.")
        assert (agent.texts(), outsider.texts(), find_residue(WORD)) == ([], [OTHER], [])
    agent.remember(RULE)
    erasing.apply_barriers()
    assert agent.texts() == [RULE]


def test_the_replaced_value_does_not_return(agent, tmp_path):
    uid = agent.remember("Always deploy on Tuesdays")
    old = snapshot(tmp_path / "old")
    agent.hear("Always deploy on Thursdays instead", id="change")
    agent.write("Always deploy on Thursdays", supersedes=uid)
    erase(Source.objects.get(message_id="change"))
    assert agent.texts() == agent.search("deploy", view="history") == []
    restore(old)
    assert agent.texts() == []


def test_erasing_a_past_values_message_leaves_the_current_value(agent):
    uid = agent.remember(RULE)
    agent.hear("Always sign releases with the hardware key instead")
    agent.write("Always sign releases with the hardware key", supersedes=uid, revisionMode="replace")
    erase(Source.objects.earliest("id"))
    assert (agent.texts(), find_residue(WORD)) == (["Always sign releases with the hardware key"], [])
    assert Candidate.objects.get().result.memory.uid == uid


def test_a_project_takes_its_name_and_its_global_memories_but_not_those_said_elsewhere_too(agent, outsider, tmp_path):
    client = type(agent)(tmp_path / "青禾物流")
    client.remember("Always quote at a discount")
    client.remember(f"In all projects, {RULE}", scope="global")
    client.remember(f"In all projects, {OTHER}", scope="global")
    outsider.hear(f"In all projects, {OTHER}")
    assert outsider.write(f"In all projects, {OTHER}", scope="global")["status"] == "duplicate"
    refresh_mirror()

    erase(client.project)

    assert find_residue("青禾物流") == find_residue(WORD) == find_residue("discount") == []
    assert [(m["text"], len(m["evidence"])) for m in outsider.listed()] == [(f"In all projects, {OTHER}", 1)]
    assert not Conversation.objects.filter(session=client.session).exists()


@pytest.mark.parametrize("target", [Memory, Source, Project])
def test_importing_the_file_again_brings_nothing_back(agent, tmp_path, target):
    file = tmp_path / "MEMORY.md"
    file.write_text(f"- {RULE}\n")
    import_markdown(file, folder=identify(agent.cwd), apply=True)
    erase(target.objects.get())
    assert import_markdown(file, folder=identify(agent.cwd), apply=True).added == []
    assert find_residue(WORD) == []


def test_model_calls_lose_the_words_as_message_candidate_and_neighbour(agent):
    agent.model = MODEL
    agent.capture(f"From now on, {RULE}.")
    relay(agent, memories(item(RULE, cues=["the zorblax"])))
    later = agent.tomorrow()
    later.capture(f"From now on, {OTHER}.")
    assert WORD in "".join(relay(later, memories(item(OTHER))))

    erase(Memory.objects.earliest("id"))

    assert (agent.texts(), find_residue(WORD), ModelCall.objects.count()) == ([OTHER], [], 4)


def test_an_answer_on_its_way_is_dropped_and_the_rest_of_the_batch_goes_on(agent):
    agent.model = MODEL
    agent.hear(f"From now on, {RULE}.", id="said")
    agent.capture(f"From now on, {OTHER}.")
    [call] = agent.post("/calls/lease", provider=MODEL["provider"])["calls"]
    erase(Source.objects.get(message_id="said"))

    answer(agent, call, memories(item(RULE)))
    agent.post("/flush")
    relay(agent, memories(item(OTHER)))

    assert (agent.texts(), find_residue(WORD)) == ([OTHER], [])


def test_a_review_on_its_way_is_dropped(agent):
    agent.model = MODEL
    agent.hear(f"Remember: {RULE}")
    call = agent.write("Signs releases with zorblax")["call"]
    erase(Source.objects.get())
    answer(agent, call, votes(call["prompt"]))
    assert (agent.texts(), find_residue(WORD)) == ([], [])


def test_a_candidate_in_an_older_snapshot_goes_too(agent, tmp_path):
    assert agent.write(RULE)["status"] == "pending-review"
    waiting = snapshot(tmp_path / "waiting")
    approve(Candidate.objects.get())
    erase(Memory.objects.get())
    restore(waiting)
    assert find_residue(WORD) == []


@pytest.mark.parametrize("drop", [erase, lambda memory: forget_memory(memory, actor="owner")])
def test_barriers_hold_for_a_memory_that_was_folded_later(agent, tmp_path, drop):
    older, newer = (Memory.objects.get(uid=agent.remember(text)) for text in (OTHER, RULE))
    apart = snapshot(tmp_path / "apart")
    fold_memory(newer, into=older)
    drop(older)
    restore(apart)
    assert agent.texts() == []


@pytest.mark.parametrize("action", ["forget", "erase"])
def test_barriers_hold_under_another_id_and_wording_and_spare_the_neighbour(agent, tmp_path, action):
    sentence = f"{RULE}, and {OTHER}"
    agent.hear(sentence)
    uid = agent.write(RULE, quote=sentence)["id"]
    agent.write(OTHER)
    Memory.objects.filter(uid=uid).update(uid="elsewhere000")
    Revision.objects.filter(text=RULE).update(wording="reworded")
    elsewhere = snapshot(tmp_path / "elsewhere")
    Memory.objects.filter(uid="elsewhere000").update(uid=uid)
    Revision.objects.filter(text=RULE).update(wording="original")

    erase(uid) if action == "erase" else forget_memory(Memory.objects.get(uid=uid), actor="owner")
    assert agent.texts() == [OTHER]
    restore(elsewhere)
    assert agent.texts() == [OTHER]

    if action == "forget":
        bring_back_memory(Memory.objects.get(uid="elsewhere000"), actor="owner")
        assert agent.texts() == [RULE, OTHER]


def test_forgetting_spares_a_memory_that_holds_its_past_value(agent):
    uid = agent.remember("Always deploy on Tuesdays")
    agent.hear("Always deploy on Thursdays instead")
    agent.write("Always deploy on Thursdays", supersedes=uid)
    make_memory("Always deploy on Tuesdays", agent.project)
    forget_memory(Memory.objects.get(uid=uid), actor="owner")
    erasing.apply_barriers()
    assert agent.texts() == ["Always deploy on Tuesdays"]


def test_forgetting_hides_the_words_of_a_value_that_a_later_restore_brings(agent, tmp_path):
    uid = agent.remember("Always sign releases with the hardware key")
    earlier = snapshot(tmp_path / "earlier")
    agent.hear(f"{RULE} instead")
    agent.write(RULE, supersedes=uid, revisionMode="replace")
    later = snapshot(tmp_path / "later")
    restore(earlier)
    forget_memory(Memory.objects.get(uid=uid), actor="owner")

    restore(later)

    assert agent.texts() == agent.search(WORD, view="sources") == []
    erasing.apply_barriers()
    assert Barrier.objects.count() == 2
    bring_back_memory(Memory.objects.get(uid=uid), actor="owner")
    assert agent.texts() == [RULE] and agent.search(WORD, view="sources")


def test_a_moved_memory_is_erased_where_it_was_said(agent, outsider):
    memory = Memory.objects.get(uid=agent.remember(RULE))
    move_memory(memory, project=outsider.project)
    erase(memory)
    assert find_residue(WORD) == []


def test_another_logs_barriers_apply_here(agent):
    uid = agent.remember(RULE)
    back_up()
    add_barriers([Barrier(action="erase", subject="memory", target=uid)])
    erasing.apply_barriers()
    assert find_residue(WORD) == []


def test_a_stale_preview_erases_nothing(agent):
    memory = Memory.objects.get(uid=agent.remember(RULE))
    plan = erasing.preview_erasure(memory)
    agent.hear(f"Once more: {RULE}")
    with pytest.raises(Refused, match="changed since"):
        erasing.erase(memory, reviewed=plan.review)
    assert (agent.texts(), Barrier.objects.count()) == ([RULE], 0)


def test_a_daily_backup_does_not_outdate_the_preview(agent):
    memory = Memory.objects.get(uid=agent.remember(RULE))
    plan = erasing.preview_erasure(memory)
    back_up(reason="daily")
    erasing.erase(memory, reviewed=plan.review)
    assert find_residue(WORD) == []


def test_old_copies_stay_until_a_new_one_is_made_and_status_says_so(agent):
    uid = agent.remember(RULE)
    back_up()
    full = mock.patch("ledger.snapshots.writing.os.fsync", side_effect=OSError(28, "No space left on device"))
    with full, pytest.raises(Refused, match=r"may still hold it.*No space"):
        erase(uid)
    assert (agent.texts(), len(shelf.list_copies())) == ([], 1)
    assert "No space" in describe_health()["problems"][0]

    with mock.patch("django.utils.timezone.now", return_value=timezone.now() + timedelta(minutes=11)):
        erasing.resume_barriers()
    assert find_residue(WORD) == describe_health()["problems"] == []
