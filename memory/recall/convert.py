"""Convert a ModernBERT embedding model to an 8-bit ONNX graph and its tokeniser to tiktoken's form, without PyTorch.

Run as a process of its own, `python -m memory.recall.convert SOURCE TARGET`: it needs several times the memory that
the converted model does, and Python would not give that back.
"""

import json
import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors.numpy import load_file

Floats = NDArray[np.float32]

_LONGEST_INPUT = 512
_CONTRIB = "com.microsoft"


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    kind = [config.get(key) for key in ("model_type", "classifier_pooling", "hidden_activation")]
    if kind != ["modernbert", "cls", "silu"]:
        sys.exit("only ModernBERT models with CLS pooling and SiLU are supported")
    tensors = load_file(source / "model.safetensors")
    weights = {name.removesuffix(".weight"): value.astype(np.float32) for name, value in tensors.items()}
    # The table stays outside the graph, so that only the rows in use take memory. Its scales are not needed,
    # as the first thing the encoder does is to normalise each row.
    np.save(target / "words.npy", _quantize(weights["embeddings.tok_embeddings"], limit=127)[0])
    (target / "encoder.onnx").write_bytes(_Encoder(config, weights).build().SerializeToString())
    _convert_tokenizer(source, target, config)


def _quantize(rows: Floats, *, limit: int) -> tuple[NDArray[np.int8], Floats]:
    scales = np.abs(rows).max(axis=1).clip(min=1e-12) / limit
    return np.round(rows / scales[:, None]).astype(np.int8), scales


class _Encoder:
    """Builds the graph from one text's word vectors to its sentence vector."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Floats]) -> None:
        self.config, self.weights = config, weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def build(self) -> onnx.ModelProto:
        layers = self.config["num_hidden_layers"]
        state = self.normalize("words", "embeddings.norm")
        for layer in range(layers):
            state = self.add("Add", state, self.attend(state, layer))
            if layer == layers - 1:
                state = self.add("Gather", state, np.array([0]), axis=1)  # Only the first token is read.
            state = self.add("Add", state, self.feed_forward(state, layer))
        words, vector = (
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, length, self.config["hidden_size"]])
            for name, length in (("words", "length"), (self.normalize(state, "final_norm"), 1))
        )
        graph = onnx.helper.make_graph(self.nodes, "encoder", [words], [vector], self.constants)
        operators = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid(_CONTRIB, 1)]
        return onnx.helper.make_model(graph, opset_imports=operators, ir_version=8)

    def attend(self, state: str, layer: int) -> str:
        """Local layers attend to the whole text here, which is much the same for passages as short as ours."""
        at, heads = f"layers.{layer}", self.config["num_attention_heads"]
        normal = self.normalize(state, f"{at}.attn_norm") if layer else state
        query, key, value = self.split(self.project(normal, f"{at}.attn.Wqkv"), 3)
        theta = self.config[
            "local_rope_theta" if layer % self.config["global_attn_every_n_layers"] else "global_rope_theta"
        ]
        pairs = self.config["hidden_size"] // heads // 2
        angles = np.outer(np.arange(_LONGEST_INPUT), theta ** (-np.arange(pairs) / pairs)).astype(np.float32)
        query, key = (
            self.add("RotaryEmbedding", part, np.array([0]), np.cos(angles), np.sin(angles), domain=_CONTRIB)
            for part in (query, key)
        )
        mixed = self.add("MultiHeadAttention", query, key, value, num_heads=heads, domain=_CONTRIB)
        return self.project(mixed, f"{at}.attn.Wo")

    def feed_forward(self, state: str, layer: int) -> str:
        at = f"layers.{layer}"
        signal, gate = self.split(self.project(self.normalize(state, f"{at}.mlp_norm"), f"{at}.mlp.Wi"), 2)
        hidden = self.add("Mul", self.add("Mul", signal, self.add("Sigmoid", signal)), gate)
        # A few tokens are huge here. Scaling each by its own peak leaves the others their 8 bits.
        peak = self.add("Add", self.add("ReduceMax", self.add("Abs", hidden), axes=[-1]), np.array(1e-9, np.float32))
        return self.add("Mul", self.project(self.add("Div", hidden, peak), f"{at}.mlp.Wo"), peak)

    def project(self, state: str, name: str) -> str:
        # Weights of 7 bits cannot overflow the 16-bit sums of processors without VNNI.
        whole, scales = _quantize(self.weights[name], limit=63)
        return self.add("DynamicQuantizeMatMul", state, whole.T, scales, domain=_CONTRIB)

    def normalize(self, state: str, name: str) -> str:
        return self.add("LayerNormalization", state, self.weights[name], epsilon=self.config["norm_eps"])

    def split(self, state: str, parts: int) -> list[str]:
        names = [f"{state}.{part}" for part in range(parts)]
        self.nodes.append(onnx.helper.make_node("Split", [state], names, axis=-1))
        return names

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Append an operator over earlier results and constants, and return its result's name."""
        name = f"{operator}{len(self.nodes)}"
        names = [value if isinstance(value, str) else f"{name}:{at}" for at, value in enumerate(inputs)]
        self.constants += (
            onnx.numpy_helper.from_array(value, label)
            for label, value in zip(names, inputs, strict=True)
            if not isinstance(value, str)
        )
        self.nodes.append(onnx.helper.make_node(operator, names, [name], **attributes))
        return name


def _convert_tokenizer(source: Path, target: Path, config: dict[str, Any]) -> None:
    """tiktoken gives the same ids as the `tokenizers` library in less than half the memory."""
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    # A byte-level vocabulary spells the bytes that do not print as the characters from U+0100 on.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    spelling = dict(enumerate((byte for byte in range(256) if byte not in printable), start=256))
    tokens = {token.translate(spelling).encode("latin-1"): rank for token, rank in tokenizer["model"]["vocab"].items()}
    # tiktoken needs every byte. Those that the vocabulary lacks get ids past its end, which are dropped on use.
    tokens = {bytes([byte]): config["vocab_size"] + byte for byte in range(256)} | tokens
    header = {
        "pattern": tokenizer["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"],
        "first": config["cls_token_id"],
        "last": config["sep_token_id"],
    }
    lines = [json.dumps(header), *(f"{token.hex()} {rank}" for token, rank in tokens.items())]
    (target / "tokens.txt").write_text("\n".join(lines), encoding="ascii")


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
