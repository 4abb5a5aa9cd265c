import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.recall.tokens import fold, tokenize


def test_folding_unifies_width_case_script_and_regional_words():
    assert fold("發佈前先備份資料庫 ＡＰＩ") == "发布前先备份数据库 api"


def test_simplified_text_keeps_its_own_words():
    assert fold("这个程序的核心文件") == "这个程序的核心文件"


def test_words_are_stemmed_and_stop_words_dropped():
    assert tokenize("She doesn't like the running Tests") == ["like", "run", "test"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("统一用redis7集群", {"redis7", "7", "集群", "集", "统一"}),
        ("see src/api/getHTTPClient.ts", {"src/api/gethttpclient.ts", "gethttpclient", "http", "client", "ts"}),
        ("MAX_RETRY_COUNT in v2.10.1", {"max_retry_count", "retri", "v2.10.1"}),
        ("C++ and C#", {"c++", "c#"}),
        ("Café", {"café", "cafe"}),
        ("這個程式的資料庫", {"程式", "程序", "资料", "数据"}),
    ],
)
def test_terms_are_kept_whole_and_in_parts(text, expected):
    assert expected <= set(tokenize(text))


@given(st.text(st.characters()))
def test_any_text_gives_terms_without_spaces(text):
    assert all(term.split() == [term] for term in tokenize(text + "\0\ud800資"))
