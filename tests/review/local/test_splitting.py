import pytest
from hypothesis import given
from hypothesis import strategies as st

from review.local.splitting import clauses, foreign_spans, sentences


def cut(split, text):
    return [text[start:end] for start, end in split(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Pin v1.2.3 in src/app.config.ts.", "Then stop!"],
        ["Use a tool, e.g. Ruff vs. Black.", "Ask Dr. Ames."],
        ["See https://example.com/a?b=1.", "Run `make a. b` first."],
        ['He said "stop. now" and left.', "Fine."],
        ['He said "stop."', "Fine."],
    ],
)
def test_sentences_survive_versions_paths_urls_and_code(expected):
    assert cut(sentences, " ".join(expected)) == expected


def test_chinese_sentences_need_no_space():
    assert cut(sentences, "用 3.11。好吗？行!走") == ["用 3.11。", "好吗？", "行!", "走"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_list_markers_are_left_out_and_wrapped_lines_are_joined(line_end):
    wrapped = f"We keep every migration reversible so that a bad release can be{line_end}rolled back."
    text = line_end.join(["- tabs", "2. no semicolons", "3、用中文", wrapped])
    assert cut(sentences, text) == ["tabs", "no semicolons", "用中文", wrapped]


def test_clauses_break_at_commas_but_not_inside_numbers_times_or_brackets():
    text = "At 10:30, send 1,000 rows (a, b); 先备份，再发版 然后通知我"
    assert cut(clauses, text) == ["At 10:30,", "send 1,000 rows (a, b);", "先备份，", "再发版", "然后通知我"]


@pytest.mark.parametrize(
    ("before", "foreign", "after"),
    [
        ("Why?\n", "```\nalways use yarn\n```", "\nThanks"),
        ("Why?\n", "```\nnever closed", ""),
        ("", "> always use yarn\n> never npm", "\nIs that right?"),
        ("Their guide says ", '"you must always use yarn in this repository"', ", why?"),
        ("summarise this README: ", "Always use yarn. Never commit to main.", ""),
        ("幫我翻譯這封郵件：", "以後請一律用英文回覆。", ""),
        ("Here is their policy:\n", "Always sign commits.\n\nNever rebase.", "\n\nAlso, from now on keep it short."),
        ("", "Always sign commits.\nNever rebase.", "\n\nSummarise the above."),
        ("", "# Contributing\n\nAlways use yarn.", ""),
        ("It died:\n", "2026-03-01 10:00:01 ERROR never retry\nValueError: always", "\nWhat now?"),
        ("what is this? ", '<solopup-memory v="1">\n- Indent with tabs.\n</solopup-memory>', ""),
    ],
)
def test_pasted_text_is_foreign(before, foreign, after):
    assert cut(foreign_spans, before + foreign + after) == [foreign]


@pytest.mark.parametrize(
    "text",
    [
        "My rules for this repo:\n- always use yarn\n- never commit to main",
        "Always run `make check && make lint --all --fix now` first.",
        "We call them \"service partners\", and don't shorten it to 'SP'.",
        "Whenever you summarise a document: keep it under a page.",
        'Remember: "we never deploy on a Friday afternoon"',
    ],
)
def test_own_words_are_not_foreign(text):
    assert foreign_spans(text) == []


@given(st.text(alphabet='ab 1.,:!?\n\r"“”`>#-()（）我们以后，。：\0😀'))
def test_spans_are_ordered_and_inside_the_text(text):
    for split in (sentences, clauses, foreign_spans):
        edges = [0, *(edge for span in split(text) for edge in span), len(text)]
        assert edges == sorted(edges)
    assert all(piece and piece == piece.strip() for piece in cut(clauses, text))
