"""The real model, converted and run."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from memory.recall import embedding

# From sentence-transformers on PyTorch, in float32.
REFERENCE = json.loads(Path(__file__).with_name("reference_vectors.json").read_bytes())


@pytest.mark.parametrize("case", REFERENCE, ids=range(len(REFERENCE)))
def test_tokens_and_vectors_agree_with_the_original_model(model, case):
    assert model.split(case["text"]) == case["ids"]
    assert model.encode(case["text"]) @ case["vector"] > 0.99


def test_any_text_gets_a_unit_vector(model):
    vectors = embedding.embed(["", "\0\x05\ud800\U0010ffff", "<|startoftext|>", "长" * 100_000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_both_chinese_scripts_get_the_same_vector(model):
    assert np.array_equal(*embedding.embed(["發佈前先備份資料庫", "发布前先备份数据库"]))


def test_the_runtime_is_told_to_send_no_telemetry(model):
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_there_are_no_vectors_when_the_model_is_turned_off(model, settings):
    settings.SOLOPUP_EMBEDDING = "off"
    assert not embedding.load()
    assert embedding.embed(["anything"]) is None
