import pytest
from django.db import IntegrityError

from ledger.models import Source
from tests.factories import SourceFactory


def test_a_message_is_stored_once_with_its_offset_and_context(agent):
    for text in "first words", "other words":
        agent.hear(text, id="m1", at="2026-03-11T00:30:00+08:00", before="Shall I?")
    source = Source.objects.get()
    assert (source.text, source.assistant_before) == ("first words", "Shall I?")
    assert source.local_time.isoformat() == "2026-03-11T00:30:00+08:00"


def test_secrets_are_masked_in_the_message_and_in_the_reply_before_it(agent):
    agent.hear("use postgres://app:s3cretpw9@db/shop at commit 9fceb02d0ae5", before="密码是 Xk29abcq")
    source = Source.objects.get()
    assert "s3cretpw9" not in source.text and "9fceb02d0ae5" in source.text
    assert "Xk29abcq" not in source.assistant_before


def test_a_withheld_message_leaves_only_its_id_and_its_reply_is_not_kept(agent):
    agent.hear("Don't remember this: I am leaving in May.", id="m1", before="Hello")
    agent.hear("thanks", id="m2", before="Understood, you are leaving in May.")
    assert list(Source.objects.order_by("id").values_list("message_id", "text", "assistant_before")) == [
        ("m1", "", ""),
        ("m2", "thanks", ""),
    ]


def test_broken_characters_are_stored_as_replacement_marks(agent):
    agent.hear("a\x00b\ud83dc🙂")
    assert Source.objects.get().text == "a\ufffdb\ufffdc🙂"


def test_the_database_refuses_text_in_a_withheld_source(store):
    with pytest.raises(IntegrityError):
        SourceFactory(withheld=True)
