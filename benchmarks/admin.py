"""Times the admin's pages on a large invented store: `uv run python -m benchmarks.admin`."""

import argparse
import os
import random
import statistics
import tempfile
import time
from datetime import timedelta

import django

WORDS = "deploy cache invoice test branch review schema queue login backup 部署 缓存 发票 测试 备份 订单".split()  # noqa: SIM905
PER_CONVERSATION = 20


def fill(*, sources: int, memories: int) -> None:
    from django.utils import timezone

    from ledger.models import Conversation, Project, Source
    from ledger.sources import store_sources
    from memory.models import Revision, Span, wording_key
    from memory.publishing import Entry, create_memories
    from review.checks import doubt
    from review.deciding import decide, submit
    from review.llm.material import as_prompt
    from review.models import Check, ModelCall, Voter
    from review.proposals import propose

    chance, now = random.Random(0), timezone.now()

    def write(words: int) -> str:
        return " ".join(f"{chance.choice(WORDS)}{chance.randrange(400) if n % 2 else ''}" for n in range(words))

    projects = Project.objects.bulk_create(Project(name=f"project-{n}") for n in range(40))
    talks = Conversation.objects.bulk_create(Conversation(session=f"s{n}") for n in range(sources // PER_CONVERSATION))
    drafts = [
        Source(
            message_id=f"m{n}",
            text=write(25),
            assistant_before=write(250),
            conversation=talks[n // PER_CONVERSATION % len(talks)],
            project=projects[n // PER_CONVERSATION % len(projects)],
            said_at=now - timedelta(days=365) * (1 - n / sources),
            private=n % 97 == 0,
        )
        for n in range(sources)
    ]
    for start in range(0, sources, 500):
        store_sources(drafts[start : start + 500], actor="user")
    entries = []
    for source in drafts[:: sources // memories]:
        span = Span(source, 0, 70)
        fields = {"kind": "preference", "origin": "capture", "said_at": source.said_at, "project": source.project}
        entries.append(Entry(Revision(text=span.quote, wording=wording_key(span.quote), **fields), [span]))
    create_memories(entries, actor="local")
    for source in drafts[-200:]:
        span = Span(source, 80, 140)
        candidate = submit(propose(span.quote, [span], project=source.project, kind="claim", origin="capture"), {})
        decide(candidate, {Check.DURABILITY: doubt("It is not clear that this was meant to last.")}, voter=Voter.LOCAL)
    ModelCall.objects.bulk_create(
        ModelCall(
            purpose="propose",
            state="answered",
            conversation=source.conversation,
            prompt=as_prompt(messages=[source.assistant_before]),
            input_tokens=900,
            created_at=source.said_at,
            deadline=now,
        )
        for source in drafts[::10]
    )


def measure(*, repeats: int) -> None:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from ledger.models import Conversation, Source

    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have by now
    client = Client(headers={"host": "127.0.0.1"})
    client.force_login(User.objects.get())
    pages = {
        "home": "",
        "inbox": "review/candidate/",
        "memories": "memory/memory/",
        "memories, filtered": "memory/memory/?in=3&current__kind__exact=preference&private__exact=0",
        "memories, searched": "memory/memory/?q=deploy+cache7",
        "one memory": "memory/memory/50/",
        "projects": "ledger/project/",
        "one project's briefing": "ledger/project/3/",
        "conversations": "ledger/conversation/",
        "conversations, last page": f"ledger/conversation/?p={Conversation.objects.count() // 50}",
        "one conversation": "ledger/conversation/9/",
        "sources": "ledger/source/",
        "sources, last page": f"ledger/source/?p={Source.objects.count() // 50}",
        "sources, filtered": "ledger/source/?in=3",
        "sources, searched": "ledger/source/?q=deploy+cache7",
        "model calls": "review/modelcall/",
        "audit trail": "ledger/event/",
        "backups": "ledger/backup/",
    }
    print("| Page | Median ms | CPU ms | Queries |\n|---|--:|--:|--:|")
    for name, address in pages.items():
        assert client.get(f"/admin/{address}").status_code == 200, name  # compiles templates and reads the index
        walls, cpus = [], []
        for _ in range(repeats):
            with CaptureQueriesContext(connection) as queries:
                wall, cpu = time.perf_counter(), time.process_time()
                client.get(f"/admin/{address}")
                walls.append(1000 * (time.perf_counter() - wall))
                cpus.append(1000 * (time.process_time() - cpu))
        print(f"| {name} | {statistics.median(walls):.0f} | {statistics.median(cpus):.0f} | {len(queries)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=100_000)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--database", default="", metavar="URL", help="an empty PostgreSQL database; default: SQLite")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("SOLOPUP_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(SOLOPUP_HOME=home, SOLOPUP_EMBEDDING="off", DJANGO_SETTINGS_MODULE="solopup_site.settings")
        os.environ["SOLOPUP_DATABASE_URL"] = options.database
        django.setup()
        from solopup_site.startup import open_store

        open_store()
        fill(sources=options.sources, memories=options.memories)
        measure(repeats=options.repeats)


if __name__ == "__main__":
    main()
