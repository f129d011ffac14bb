"""What we are measured against: plain bm25, a sentence encoder alone, and Basic Memory."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters, stdio_client

# ONNX Runtime, here and in Basic Memory, would otherwise report usage to its maker.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

Record = dict[str, Any]
_MINILM = "Xenova/all-MiniLM-L6-v2"
# The length that the model was published for.
_MOST_TOKENS = 256
_TOKENIZER_FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)


def text_of(record: Record) -> str:
    """Return all that a peer is given of a memory."""
    topics = " ".join(tag.partition(":")[2] for tag in record.get("tags", ()))
    return f"{record['title']} {record['body']} {topics} {record.get('when', '')}".strip()


class PlainBm25:
    """SQLite FTS5 with the Porter stemmer, asked for any of the question's words."""

    def __init__(self, records: list[Record]) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, text, tokenize = porter)")
        self._db.executemany(
            "INSERT INTO t VALUES (?, ?)", [(r["id"], text_of(r)) for r in records]
        )

    def search(self, query: str) -> list[str]:
        """Return the ten best IDs."""
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        sql = "SELECT id FROM t WHERE t MATCH ? ORDER BY rank LIMIT 10"
        return [found for (found,) in self._db.execute(sql, (words,))]


class MiniLm:
    """all-MiniLM-L6-v2 by cosine, from its published ONNX export and with none of our code."""

    def __init__(self, records: list[Record]) -> None:
        import numpy as np
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(hf_hub_download(_MINILM, "tokenizer.json")).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = hf_hub_download(_MINILM, "onnx/model.onnx")
        self._session = onnxruntime.InferenceSession(graph, options)
        self._ids = [record["id"] for record in records]
        self._matrix = np.stack([self.embed(text_of(record)) for record in records])

    def embed(self, text: str) -> Any:
        """Return the text's vector, of length 1."""
        import numpy as np
        from tokenizers import Truncation

        encoded = self._tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS))
        ids = np.array([encoded.ids])
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, feed)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def search(self, query: str) -> list[str]:
        """Return the ten best IDs."""
        return [self._ids[at] for at in (self._matrix @ -self.embed(query)).argsort()[:10]]


@asynccontextmanager
async def basic_memory(
    program: str, records: list[Record], folder: Path
) -> AsyncIterator[Callable[[str, str], Awaitable[list[str]]]]:
    """Load the records into a fresh Basic Memory, and yield its search by question and mode."""
    (notes := folder / "notes").mkdir(parents=True)
    for record in records:
        front = {
            "title": record["title"],
            "permalink": record["id"].lower(),
            "tags": record.get("tags", []),
        }
        lines = "".join(
            f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front.items()
        )
        (notes / f"{record['id']}.md").write_text(f"---\n{lines}---\n{record['body']}\n", "utf-8")
    settings = {
        "CONFIG_DIR": folder / "config",
        "HOME": notes,
        "NO_PROMOS": 1,
        "AUTO_UPDATE": "false",
        "SEMANTIC_SEARCH_ENABLED": "true",
        "SEMANTIC_EMBEDDING_MODEL": "sentence-transformers/all-MiniLM-L6-v2",
        "SEMANTIC_EMBEDDING_CACHE_DIR": _lend_minilm(folder / "models"),
        # Its own threshold suits its default model, and would hide most of this one's hits.
        "SEMANTIC_MIN_SIMILARITY": 0,
        "SEMANTIC_EMBEDDING_THREADS": 1,
    }
    env = {
        **os.environ,
        **{f"BASIC_MEMORY_{k}": str(v) for k, v in settings.items()},
        "HF_HUB_OFFLINE": "1",
    }
    subprocess.run([program, "reindex", "--full"], env=env, check=True, capture_output=True)
    with (folder / "log").open("w") as log:
        server = StdioServerParameters(command=program, args=["mcp"], env=env)
        async with Client(stdio_client(server, errlog=log)) as client:

            async def search(query: str, mode: str) -> list[str]:
                arguments = {"query": query, "search_type": mode, "output_format": "json"}
                reply = (await client.call_tool("search_notes", arguments)).content[0].text
                assert reply.startswith("{"), reply
                found = json.loads(reply)["results"]
                return list(dict.fromkeys(Path(hit["file_path"]).stem for hit in found))

            yield search


def _lend_minilm(cache: Path) -> Path:
    """Put the same encoder that the other systems use where Basic Memory's library looks for it."""
    from huggingface_hub import hf_hub_download

    model, revision = cache / "models--Qdrant--all-MiniLM-L6-v2-onnx", "0" * 40
    (snapshot := model / "snapshots" / revision).mkdir(parents=True)
    (model / "refs").mkdir()
    (model / "refs" / "main").write_text(revision)
    for name in (*_TOKENIZER_FILES, "onnx/model.onnx"):
        shutil.copy(hf_hub_download(_MINILM, name), snapshot / Path(name).name)
    return cache
