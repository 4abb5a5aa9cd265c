"""What holds for every rule that reads wording, whatever the text."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.masking import clean_text, mask_secrets
from ledger.opt_out import asks_not_to_remember
from ledger.privacy import private_spans
from ledger.words import flatten
from review import limits
from review.expiry import find_expiry
from review.support import find_unsupported, is_own_words

PIECES = [
    *"password|token| is |=|: |\"|'|hunter2|sk-|a1B2c3D4e5F6g7H8|://|@|Bearer |密碼|是|[private]".split("|"),  # noqa: SIM905
    *"I have |my |diabetes|我|過敏|13912345678|don't |not |不要|use |yarn|except |除了|除外|when |的时候".split("|"),  # noqa: SIM905
    *"until |before |the |Friday|March |31|99|2027-|之前|百分之|for the next |days|pm|one |hundred".split("|"),  # noqa: SIM905
    *"月底号下周点半折十万五零.,。()😀\x00\ud800İßﬁ１٣² -/%?\n",
]
ANY_TEXT = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)
SAID_AT = datetime(2026, 1, 31, tzinfo=UTC)
quick = settings(deadline=None)


@quick
@given(ANY_TEXT)
def test_flattening_and_cleaning_keep_offsets(text):
    assert len(flatten(text)) == len(clean_text(text)) == len(text)
    assert b"\x00" not in clean_text(text).encode()


@quick
@given(ANY_TEXT)
def test_masking_is_idempotent(text):
    masked = mask_secrets(text)
    assert mask_secrets(masked) == masked
    assert masked == text or "[REDACTED:" in masked


@quick
@given(ANY_TEXT)
def test_private_spans_are_ordered_and_inside_the_text(text):
    done = 0
    for start, end in private_spans(text):
        assert done <= start < end <= len(text)
        done = end


@quick
@given(ANY_TEXT)
def test_limits_are_the_users_own_words(text):
    for terms in (limits.find_conditions(text), limits.find_exceptions(text)):
        assert len(terms) <= 4
        assert all(term in text and 0 < len(term) <= 100 for term in terms)


@quick
@given(ANY_TEXT)
def test_an_expiry_is_never_past(text):
    expiry = find_expiry(text, SAID_AT)
    assert expiry is None or expiry >= SAID_AT.date()


@quick
@given(ANY_TEXT)
def test_a_text_supports_itself(text):
    assert find_unsupported(text, text) == []
    assert is_own_words(text, text) is any(char.isalnum() for char in flatten(text))


@quick
@given(ANY_TEXT, ANY_TEXT, ANY_TEXT)
def test_reasons_are_sentences(statement, cited, inherited):
    assert all(reason.endswith(".") for reason in find_unsupported(statement, cited, inherited=inherited))


@pytest.mark.parametrize("piece", ["a", " ", "1", "我", "token:", "not a ", "eyJ-", "until 3 "])
def test_the_longest_message_is_read_to_its_end(piece):
    """A pattern that is quadratic on one of these runs into the test timeout."""
    text = piece * (256 * 1024 // len(piece.encode()))
    assert mask_secrets(f"{text}\n\nDB_PASSWORD=hunter2").endswith("[REDACTED:password]")
    assert asks_not_to_remember(f"{text}\nDon't remember this")
    assert private_spans(f"{text}\nI have asthma")[-1][0] == len(text) + 1
    assert limits.find_exceptions(f"{text}\nexcept in legacy/") == ["legacy/"]
    assert find_expiry(f"{text}\nuntil tomorrow", SAID_AT)
    assert is_own_words("use uv", f"{text}\nuse uv")
    assert find_unsupported("use frobnik", text)
