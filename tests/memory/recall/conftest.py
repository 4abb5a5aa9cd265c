import json

import numpy as np
import pytest
from safetensors.numpy import save_file

from memory.recall import embedding, indexer
from tests.factories import ProjectFactory
from tests.real_model import load_real_model


@pytest.fixture
def project(store):
    return ProjectFactory()


@pytest.fixture
def model(settings):
    return load_real_model(settings)


@pytest.fixture
def empty_cache(settings, tmp_path):
    settings.SOLOPUP_EMBEDDING = "auto"
    settings.SOLOPUP_MODEL_CACHE = tmp_path / "模型 cache"
    embedding.unload()
    yield settings.SOLOPUP_MODEL_CACHE
    indexer.stop()
    embedding.unload()


@pytest.fixture
def make_tiny_model(tmp_path):
    """Writes the files of a two-layer model with random weights, which knows only ASCII, letter by letter."""

    def make(name, *, size=8):
        folder = tmp_path / name
        folder.mkdir()
        shapes = {"embeddings.tok_embeddings": (128, size), "embeddings.norm": size, "final_norm": size}
        for layer in "layers.0", "layers.1":
            shapes |= {f"{layer}.attn_norm": size, f"{layer}.mlp_norm": size, f"{layer}.attn.Wqkv": (3 * size, size)}
            shapes |= {f"{layer}.attn.Wo": (size, size), f"{layer}.mlp.Wi": (64, size), f"{layer}.mlp.Wo": (size, 32)}
        random = np.random.default_rng(list(name.encode()))
        weights = {f"{part}.weight": random.normal(size=shape).astype(np.float32) for part, shape in shapes.items()}
        save_file(weights, folder / "model.safetensors")
        config = {"model_type": "modernbert", "classifier_pooling": "cls", "hidden_activation": "silu"}
        config |= {"hidden_size": size, "num_hidden_layers": 2, "num_attention_heads": 2, "norm_eps": 1e-5}
        config |= {"global_attn_every_n_layers": 2, "global_rope_theta": 1e4, "local_rope_theta": 1e4}
        config |= {"vocab_size": 128, "cls_token_id": 0, "sep_token_id": 1}
        (folder / "config.json").write_text(json.dumps(config))
        tokenizer = {
            "model": {"vocab": {chr(code): code for code in range(33, 127)}},
            "pre_tokenizer": {"pretokenizers": [{"pattern": {"Regex": r"\S+"}}]},
        }
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
        return folder

    return make
