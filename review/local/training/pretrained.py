"""Fetch the pretrained model that the encoder starts from, and cut its vocabulary down to English and Chinese."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor

from ledger.words import HAN, flatten
from review.local.encoder import Arrays, Tokenizer

_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
_REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
_ENGLISH = "google-bert/bert-base-uncased"  # only for its list of words, commonest first
_ENGLISH_WORDS, _CHINESE_PIECES = 12_000, 8_000
_SPECIAL = {"<s>": 0, "</s>": 2, "<unk>": 3}


@dataclass(frozen=True)
class Vocabulary:
    pieces: list[str]
    scores: list[float]
    rows: list[int]  # in the pretrained model's table

    def make_tokenizer(self) -> Tokenizer:
        return Tokenizer(self.pieces, self.scores)

    def pack(self) -> Arrays:
        pieces = np.frombuffer("\n".join(self.pieces).encode(), dtype=np.uint8)
        return {"pieces": pieces, "scores": np.array(self.scores, dtype=np.float32)}


def fetch(name: str) -> Path:
    return Path(hf_hub_download(_MODEL, name, revision=_REVISION))


def choose_vocabulary(texts: list[str]) -> Vocabulary:
    """The pieces that spell the given texts and the common words of both languages."""
    model = SentencePieceProcessor(model_proto=fetch("sentencepiece.bpe.model").read_bytes())
    pieces = [model.id_to_piece(at) for at in range(model.get_piece_size())]
    listed = Path(hf_hub_download(_ENGLISH, "vocab.txt")).read_text(encoding="utf-8").split()
    english = [word for word in listed if re.fullmatch("[a-z]+", word)][:_ENGLISH_WORDS]
    chinese = [at for at, piece in enumerate(pieces) if re.fullmatch(f"[{HAN}]+", piece) and flatten(piece) == piece]
    kept = {at for spelling in model.encode([*texts, *english]) for at in spelling}
    kept |= {*chinese[:_CHINESE_PIECES], *(at for at, piece in enumerate(pieces) if re.fullmatch("▁?[!-@[-~]", piece))}
    ids = sorted(kept - {model.unk_id()})
    return Vocabulary(
        pieces=[*(f" {name}" for name in _SPECIAL), *(pieces[at] for at in ids)],  # the space keeps text from matching
        scores=[0.0] * len(_SPECIAL) + [model.get_score(at) for at in ids],
        rows=[*_SPECIAL.values(), *(at + 1 for at in ids)],
    )
