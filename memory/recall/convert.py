"""Convert an XLM-RoBERTa embedding model to CTranslate2's int8 format, without PyTorch.

Run as a process of its own, `python -m memory.recall.convert SOURCE TARGET`: it needs several times the memory that
the converted model does, and Python would not give that back.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from ctranslate2 import specs
from safetensors.numpy import load_file


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    pooling = source / "1_Pooling" / "config.json"
    if config.get("model_type") != "xlm-roberta" or (
        pooling.exists() and not json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
    ):
        sys.exit("only XLM-RoBERTa models with CLS pooling are supported")
    weights = {name: value.astype(np.float32) for name, value in load_file(source / "model.safetensors").items()}

    def fill(spec: Any, *names: str) -> None:
        weight, bias = (np.concatenate([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
        if hasattr(spec, "gamma"):
            spec.gamma, spec.beta = weight, bias
        else:
            spec.weight, spec.bias = weight, bias

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    words = encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # RoBERTa's positions start at 2. Every token has type 0, so that vector is added here, once.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"][2:] + weights["embeddings.token_type_embeddings.weight"][0]
    )
    fill(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        fill(layer.self_attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        fill(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        fill(layer.self_attention.layer_norm, f"{at}.attention.output.LayerNorm")
        fill(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill(layer.ffn.linear_1, f"{at}.output.dense")
        fill(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    model = specs.TransformerEncoderModelSpec(encoder)
    # The model is given ids, so its tokens need no names.
    model.register_vocabulary([model.config.unk_token, *map(str, range(1, len(words)))])
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    shutil.copyfile(source / "sentencepiece.bpe.model", target / "sentencepiece.bpe.model")


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
