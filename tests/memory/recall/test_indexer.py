"""Vectors: made in the background, stored, and made again when the model or the text changes."""

import threading
import time

import pytest

from ledger.changes import record, writing
from ledger.models import Event, Source
from memory.forgetting import forget_memory
from memory.recall import embedding, indexer
from memory.recall.messages import messages
from memory.recall.models import Vector
from memory.recall.search import rank
from memory.recall.vectors import drop_vectors
from tests.factories import SourceFactory, make_memory
from tests.keeping import erase as erase_memory


@pytest.fixture
def use_model(empty_cache, make_tiny_model, settings):
    def use(name, size=8):
        embedding.unload()
        settings.SOLOPUP_EMBEDDING = str(make_tiny_model(name, size=size))
        assert embedding.load(), embedding.describe()
        return embedding.get_model()

    return use


def erase(source):
    with writing():
        Source.objects.filter(pk=source.pk).update(text="")
        drop_vectors([source])
        record("erase", source, actor="owner")


def test_a_change_of_model_is_noticed_and_keywords_serve_meanwhile(project, use_model):
    memories = [make_memory(f"Shard{number} lives in rack {number}", project) for number in range(6)]
    events, identities = Event.objects.count(), set()

    for name, size in ("A", 8), ("B", 8), ("C", 16):
        identity = use_model(name, size).identity
        assert memories[3].current_id in rank(project_id=project.pk, query="shard3")
        assert indexer.progress()[:2] == ("ready", 12)
        indexer.catch_up()
        assert indexer.progress().indexing == 0
        assert [(vector.model, len(vector.data)) for vector in Vector.objects.all()] == [(identity, size)] * 12
        identities.add(identity)

    assert len(identities) == 3
    assert Event.objects.count() == events


def test_a_restart_embeds_nothing_again(project, use_model, monkeypatch):
    model = use_model("A")
    make_memory("Indent with tabs. " * 100, project)
    indexer.catch_up()
    indexer.reset()
    monkeypatch.setattr(model, "embed_units", lambda texts: pytest.fail("embedded again"))
    indexer.catch_up()
    assert indexer.progress().indexing == 0


def test_the_background_thread_embeds_what_is_written(project, use_model):
    use_model("A")
    indexer.start()
    make_memory("Indent with tabs", project)
    while indexer.progress().indexing:
        time.sleep(0.02)
    assert Vector.objects.count() == 2


def test_an_erased_message_leaves_no_vector_and_no_hit(project, use_model):
    use_model("A")
    source = SourceFactory(project=project, text="The codename is Bluebird")
    indexer.catch_up()
    assert Vector.objects.exists()
    erase(source)
    indexer.catch_up()
    assert not Vector.objects.exists()
    assert rank(project_id=project.pk, query="bluebird", view="sources") == []


def test_words_erased_while_being_embedded_leave_no_vector(project, use_model, monkeypatch):
    model = use_model("A")
    source = SourceFactory(project=project, text="The codename is Bluebird")
    while messages.advance():
        pass
    embed = model.embed_units
    monkeypatch.setattr(model, "embed_units", lambda texts: erase(source) or embed(texts))
    assert messages.embed_some(threading.Event())
    assert not Vector.objects.exists()


def test_a_forgotten_memory_is_not_found_by_meaning_even_after_a_restart(project, model):
    memory = make_memory("我对花生过敏", project)
    indexer.catch_up()
    assert rank(project_id=project.pk, query="peanut allergy", view="sources")
    forget_memory(memory, actor="owner")
    for _ in range(2):
        for view in "current", "history", "sources":
            assert rank(project_id=project.pk, query="peanut allergy", view=view) == []
        indexer.reset()


def test_words_erased_from_a_memory_that_stays_leave_the_index_and_its_vector(project, use_model):
    use_model("A")
    erased, stays = (make_memory(f"Sign with the zorblax key{more}", project) for more in ("", ", then squash"))
    indexer.catch_up()
    before = Vector.objects.get(revision=stays.current_id).data

    erase_memory(erased)

    assert rank(project_id=project.pk, query="zorblax", view="history", mode="exact") == []
    assert rank(project_id=project.pk, query="squash") == [stays.current_id]
    indexer.catch_up()
    assert Vector.objects.get(revision=stays.current_id).data != before
