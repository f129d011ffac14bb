"""Ways to play a client's part towards the hooks."""

import json
import os

from ai_memory_protocol import Agents
from support import run

CODE = "".join(f"def step_{n}(x):\n    return x * {n}\n\n" for n in range(40))


def reply(event, client="claude", **payload):
    given = json.dumps({"session_id": "s1", "cwd": os.getcwd(), **payload}).encode()
    return json.loads(Agents.answer_hook(client, event, given) or "{}")


def said(event, client="claude", **payload):
    answer = reply(event, client, **payload)
    return answer.get("reason") or answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def read(file, session_id="s1", **arguments):
    arguments = {"file_path": str(file), **arguments}
    return said("tool", session_id=session_id, tool_name="Read", tool_input=arguments)


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))
    arguments = {"file_path": str(file), "old_string": old, "new_string": new}
    return said("tool", tool_name="Edit", tool_input=arguments)


def shell(command):
    run("sh", "-c", command, code=None)
    return said("tool", "codex", tool_name="Bash", tool_input={"command": command})


def order(text):
    return [line[1 : line.index("]")] for line in text.splitlines() if line.startswith("[FACT")]
