"""Ways to drive the real product from a test."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

TOP = Path(__file__).parents[1]
DATA = TOP / "tests" / "data"
SCRIPTS = Path(sysconfig.get_path("scripts"))


#: For a test that starts git without :func:`run`, which skips by itself.
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def run(*command, code=0, stdin="", cwd=None, env=None):
    """Run a program; fail on a traceback, or unless it exits with ``code`` (None takes any)."""
    if command[0] in ("git", "sh", "bash") and not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    done = subprocess.run(
        list(map(str, command)),
        input=stdin.encode(),
        capture_output=True,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    assert code in (None, done.returncode), done.stdout + done.stderr
    return done


def memory(*arguments, **options):
    return run(SCRIPTS / "memory", *arguments, **options)


def memory_json(*arguments, **options):
    return json.loads(memory(*arguments, "--format", "json", **options).stdout)


def git(*arguments, **options):
    return run("git", *arguments, **options).stdout.strip()


def commit(message="Work", **options):
    git("add", "-A", **options)
    git("commit", "--allow-empty", "-m", message, **options)
    return git("rev-parse", "HEAD", **options)


def sphinx_build(root, builder="needs", **options):
    """Run ``sphinx-build -W`` as a CI job would."""
    arguments = ("-W", "-q", "--no-color", "-b", builder, root, Path(root, "_build", "html"))
    return run(sys.executable, "-X", "utf8", "-m", "sphinx", *arguments, **options)


def built_needs(root):
    built = json.loads(Path(root, "_build/html/needs.json").read_bytes())
    return built["versions"][built["current_version"]]["needs"]


def add(workspace, title, type="fact", **options):
    """Add a memory that passes the gates, and return its ID."""
    options = {"tags": "topic:test", "body": "Some detail.", **options}
    return workspace.add(type, title, **options).memory.id


def recalled(workspace, query="", **options):
    return [hit.memory.id for hit in workspace.recall(query, **options).hits]


def snapshot(root):
    """Return the bytes of every file that git would keep."""
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in Path(root).rglob("*")
        if path.is_file() and not {"_build", ".state", ".git"} & set(path.relative_to(root).parts)
    }


@asynccontextmanager
async def mcp_client(root, *arguments, env=None):
    """Connect the official client to a real server over stdio, started somewhere else."""
    server = StdioServerParameters(
        command=str(SCRIPTS / "memory-mcp-stdio"),
        args=list(arguments),
        env={**os.environ, "MEMORY_DIR": str(root), **(env or {})},
        cwd=Path(root).anchor,
    )
    async with Client(server) as client:
        yield client


async def call(client, tool, *, fails=False, **arguments):
    """Call a tool and return its text."""
    result = await client.call_tool(tool, arguments)
    text = "\n".join(part.text for part in result.content)
    assert bool(result.is_error) == fails, text
    return text
