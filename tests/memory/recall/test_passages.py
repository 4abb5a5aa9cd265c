from hypothesis import given
from hypothesis import strategies as st

from memory.recall.passages import split_passages


@given(st.lists(st.tuples(st.sampled_from(["word ", "字", "。", "\n", "x", "😀", "█", " "]), st.integers(1, 300))))
def test_passages_are_short_and_leave_out_no_word(runs):
    text = "".join(piece * times for piece, times in runs)
    spans = split_passages(text)
    covered = {at for start, end in spans for at in range(start, end)}
    assert all(len(text[start:end].encode()) <= 480 for start, end in spans)
    assert all(at in covered or letter in " \n█" for at, letter in enumerate(text))
