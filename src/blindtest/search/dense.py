"""Search by meaning, with a sentence-embedding model in ONNX form. Needs the `dense` extra."""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from blindtest.errors import InputError
from blindtest.records.base import sha256
from blindtest.search.cache import place_in
from blindtest.search.index import Match

# Both libraries report home by default, and read these switches when they are imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
try:
    import onnxruntime
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tokenizers import Tokenizer, Truncation
except ImportError:
    raise InputError("Dense search needs an extra. In a checkout: pip install '.[dense]'") from None

PACKAGES = ("numpy", "onnxruntime", "tokenizers")
"""Those that a vector depends on."""

_MAX_TOKENS = 256
_PLACES = 5
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"

Vectors = NDArray[np.float32]


class EmbeddingModel:
    """Turns a text into a vector of length 1: the mean of its tokens' vectors."""

    def __init__(self, folder: Path) -> None:
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if not weights or not (folder / _TOKENIZER).is_file():
            raise InputError(
                f"{folder}: a model's folder must hold {_TOKENIZER} and {' or '.join(_WEIGHTS)}."
            )
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER)).compile()
            self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])
            self.size = len(self.embed("a"))
        except Exception as error:  # Neither library has a base class for its errors.
            raise InputError(f"{folder}: not a usable sentence-embedding model ({error}).") from None
        self.key = sha256(weights.read_bytes() + (folder / _TOKENIZER).read_bytes())

    def embed(self, text: str) -> Vectors:
        """One text at a time: in a padded batch, a vector's last digits depend on the other texts."""
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=Truncation(_MAX_TOKENS)).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {arg.name: inputs[arg.name] for arg in self._session.get_inputs()})
        vector: Vectors = np.atleast_2d(output[0][0]).mean(axis=0, dtype=np.float32)
        return vector / (np.linalg.norm(vector) or 1)


def download(name: str) -> Path:
    """The folder of the hub's model `OWNER/NAME` or `OWNER/NAME@REVISION`, fetched on first use."""
    repository, _, wanted = name.partition("@")
    revision, files = wanted or None, (_WEIGHTS[0], _TOKENIZER)
    try:
        # The client's own offline mode still connects, if a program imported it before our switches were set.
        paths = [try_to_load_from_cache(repository, file, revision=revision) for file in files]
        if not all(isinstance(path, str) for path in paths):
            # Both, so that they are of one revision. A manifest may name any model, so it is lent no token.
            paths = [hf_hub_download(repository, file, revision=revision, token=False) for file in files]
        return Path(str(paths[-1])).parent
    except Exception as error:  # The client lets its transport's errors through.
        raise InputError(
            f'Cannot download {_WEIGHTS[0]} and {_TOKENIZER} of "{name}" ({type(error).__name__}). Check the '
            'name and the connection, or set "model" to a folder, such as "./models/minilm".'
        ) from None


def downloaded_commit(name: str) -> str | None:
    """The commit of the hub's model that `download` gives, if it is here already."""
    repository, _, wanted = name.partition("@")
    path = try_to_load_from_cache(repository, _TOKENIZER, revision=wanted or None)
    return Path(path).parent.name if isinstance(path, str) else None


class DenseIndex:
    """The vectors of a list of texts, cached by content and searched exactly."""

    def __init__(
        self, texts: Sequence[str], model: EmbeddingModel, cache: Path, note: Callable[[str], None]
    ) -> None:
        self._model = model
        file = place_in(cache, texts, model.key, _MAX_TOKENS)
        try:
            self._vectors: Vectors = np.load(file)
        except (OSError, ValueError, EOFError):
            note(f"Embedding {len(texts):,} chunks. The result is cached.")
            self._vectors = np.array([model.embed(text) for text in texts]).reshape(-1, model.size)
            with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as scratch:
                np.save(scratch, self._vectors)
            Path(scratch.name).replace(file)

    def nearest(self, query: str, limit: int) -> list[Match]:
        """The texts with the highest cosine. Equal scores go to the earlier text."""
        scores = (self._vectors @ self._model.embed(query)).round(_PLACES)
        return [Match(int(n), float(scores[n])) for n in np.argsort(-scores, kind="stable")[:limit]]
