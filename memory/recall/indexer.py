"""The service's background work on the index: load the model, read the store, embed what has no vector yet."""

import logging
import math
import threading
import time
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from django.conf import settings
from django.core.signals import request_finished, request_started
from django.db import connections
from django.dispatch import receiver

from memory.recall import embedding
from memory.recall.memories import memories
from memory.recall.messages import messages

log = logging.getLogger(__name__)

# Memories come first, as briefings need only them.
_CORPORA = (memories, messages)
_IDLE_SECONDS, _ERROR_SECONDS, _REPORT_SECONDS = 1, 10, 15
_HEAD_START_SECONDS, _GIVE_WAY_SECONDS, _LULL_SECONDS = 1.5, 1, 0.02
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 60, 3600


class Progress(NamedTuple):
    semantic: Literal["ready", "loading", "off"]
    indexing: int  # rows that are not yet fully searchable
    detail: str


_stopping = threading.Event()
_loading = threading.Event()
_worker: threading.Thread | None = None
_answering: set[int] = set()  # the threads that are busy with a request
_last_reply = 0.0


def start() -> None:
    global _stopping, _worker
    _stopping, memories_read = threading.Event(), threading.Event()
    if settings.SOLOPUP_EMBEDDING != "off":
        _loading.set()
        # Nothing waits for this thread: a download that is cut off goes on at the next start.
        threading.Thread(
            target=_load_model, args=[_stopping, memories_read], name="embedding-model", daemon=True
        ).start()
    _worker = threading.Thread(target=_keep_up, args=[_stopping, memories_read], name="indexer", daemon=True)
    _worker.start()


def stop() -> None:
    _stopping.set()
    if _worker:
        _worker.join(timeout=5)


def is_loading() -> bool:
    return _loading.is_set()


def catch_up(*, seconds: float = math.inf) -> None:
    """Do now what the service would do in the background, with whatever model is loaded, for about so long at most."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and _work(threading.Event()):
        pass


def progress() -> Progress:
    # In this order, a model that arrives in between is never reported ready with its backlog uncounted.
    loading, ready = _loading.is_set(), embedding.get_model() is not None
    waiting = sum(corpus.count_waiting() for corpus in _CORPORA)
    if ready:
        backlog = f"; {waiting:,} rows are still being indexed" if waiting else ""
        return Progress("ready", waiting, f"Searching by keywords and meaning{backlog}.")
    reason = embedding.describe() or f"the embedding model is {'loading' if loading else 'not loaded'}"
    return Progress("loading" if loading else "off", waiting, f"Searching by keywords alone: {reason}.")


def reset() -> None:
    """Drop the indexes; the next search reads the store afresh. The model stays."""
    for corpus in _CORPORA:
        corpus.reset()


def _load_model(stopping: threading.Event, memories_read: threading.Event) -> None:
    memories_read.wait()  # a first briefing can do without the model, but not without them
    delay = _FIRST_RETRY_SECONDS
    while not embedding.load():
        _loading.clear()
        if delay == _FIRST_RETRY_SECONDS:
            log.warning("Searching by keywords alone: %s.", embedding.describe())
        if stopping.wait(delay):
            return
        delay = min(2 * delay, _LAST_RETRY_SECONDS)
    _loading.clear()
    log.info("The embedding model is ready.")


def _keep_up(stopping: threading.Event, memories_read: threading.Event) -> None:
    with suppress(Exception):  # the loop below reports it
        while not stopping.is_set() and memories.advance():
            pass
    memories_read.set()
    stopping.wait(_HEAD_START_SECONDS)  # for the first turn, and the model
    quiet_since = time.monotonic()
    while not stopping.is_set():
        _give_way(stopping)
        try:
            if not _work(stopping):
                stopping.wait(_IDLE_SECONDS)
                quiet_since = time.monotonic()
            elif time.monotonic() - quiet_since > _REPORT_SECONDS:
                log.info("%s", progress().detail)
                quiet_since = time.monotonic()
        except Exception:
            log.exception("Indexing failed, and will be tried again.")
            connections.close_all()
            stopping.wait(_ERROR_SECONDS)
    connections.close_all()


def _give_way(stopping: threading.Event) -> None:
    """Wait for a lull, as a request would share the interpreter and the write lock with the indexer."""
    deadline, pause = time.monotonic() + _GIVE_WAY_SECONDS, 0.001
    while not stopping.wait(pause) and (now := time.monotonic()) < deadline:
        if not _answering and now - _last_reply > _LULL_SECONDS:
            return
        pause = _LULL_SECONDS


@receiver(request_started)
def _note_request(**_: Any) -> None:
    _answering.add(threading.get_ident())


@receiver(request_finished)
def _note_reply(**_: Any) -> None:
    global _last_reply
    _last_reply = time.monotonic()
    _answering.discard(threading.get_ident())


def _work(stopping: threading.Event) -> bool:
    return any(corpus.advance() for corpus in _CORPORA) or any(corpus.embed_some(stopping) for corpus in _CORPORA)
