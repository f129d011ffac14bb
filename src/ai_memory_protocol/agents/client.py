"""What describes a client: where it keeps its settings, and how its hooks talk."""

from collections.abc import Callable, Collection, Mapping, Sequence
from operator import not_
from typing import Any, NamedTuple

PROGRAM = "memory-mcp-stdio"
#: Each way in which setup, now or in an earlier release, begins a path in the project.
PROJECT_PREFIXES = ("./", "${workspaceFolder}/", "${CLAUDE_PROJECT_DIR:-.}/")
Json = dict[str, Any]

# The moments at which a hook runs.
START = "start"
PROMPT = "prompt"
#: One of the client's own tools is about to run.
BEFORE = "before"
#: One of them has run.
TOOL = "tool"
#: One of them has run and failed, in a client that reports this apart.
FAILURE = "failure"
#: One of our MCP tools is about to run.
CALL = "call"
#: The context is about to be compacted.
COMPACT = "compact"
SUBAGENT_START, SUBAGENT_STOP = "subagent-start", "subagent-stop"
STOP = "stop"
EVENTS = (START, PROMPT, BEFORE, TOOL, FAILURE, CALL, COMPACT, SUBAGENT_START, SUBAGENT_STOP, STOP)

#: What a client's tool does.
READS, EDITS, PATCHES, RUNS = "reads", "edits", "patches", "runs"


class Tool:
    """One of a client's own tools, by the names of its arguments."""

    def __init__(
        self,
        action: str,
        *subjects: str,
        first: str = "",
        last: str = "",
        count: str = "",
        old_text: str = "",
        new_text: str = "",
    ) -> None:
        self.action = action
        #: The arguments that may hold the path, the patch or the shell command.
        self.subjects = subjects
        #: The first line read, or a pair of lines; then the last line, or the number of lines.
        self.first, self.last, self.count = first, last, count
        #: The text that an edit replaces, and what it puts there.
        self.old_text, self.new_text = old_text, new_text


#: The subject of a :class:`Switch` that turns all hooks off.
HOOKS = "hooks"


class Switch:
    """A setting that can stop a client from loading its hooks, or one file of instructions."""

    def __init__(
        self, subject: str, file: str, *keys: str, is_off: Callable[[Any], bool] = not_
    ) -> None:
        #: :data:`HOOKS`, or the name of the file of instructions.
        self.subject = subject
        #: From the top of the project, or from ``~``.
        self.file = file
        self.keys, self.is_off = keys, is_off


# Each form exits 0 and prints nothing where the program is not installed.


def for_posix(command: str) -> str:
    """Return a hook's command for sh and its relatives."""
    return f"{command} 2>/dev/null; exit 0"


def for_powershell(command: str) -> str:
    """Return a hook's command for PowerShell."""
    return f"try {{ {command} 2>$null }} catch {{}}; exit 0"


def for_any_shell(command: str) -> str:
    """Return a hook's command for a client that gives it to sh, or on Windows to PowerShell.

    Ours is the first statement, since Cursor pipes the payload into that one. For sh, the
    redirection names a variable that defaults to /dev/null. For PowerShell, the whole of it is the
    name of an unset variable, which discards too. Sh never reaches the trap, which PowerShell sets
    in advance and which hides "command not found".
    """
    return f"{command} 2>${{null-/dev/null}}; exit 0; trap {{continue}}"


def _plain_handler(command: str) -> Json:
    return {"type": "command", "command": for_any_shell(command)}


def nested_context(event: str, text: str) -> Json:
    """Return the reply that adds text to the context, in the form that most clients take."""
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def blocked_stop(text: str) -> Json:
    """Return the reply that sends the agent back to work, in the form that most clients take."""
    return {"decision": "block", "reason": text}


def denied_call(text: str) -> Json:
    """Return the reply that holds a tool call back, in the form that most clients take."""
    decision = {"permissionDecision": "deny", "permissionDecisionReason": text}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


class Hooks(NamedTuple):
    """A client's way to run a command at moments of a conversation."""

    file: str
    #: The client's name for each of :data:`EVENTS` that it can use.
    events: Mapping[str, str]
    tools: Mapping[str, Tool]
    #: Returns the entry in the file that runs a command.
    handler: Callable[[str], Json] = _plain_handler
    #: Returns the reply that adds a text to the context, given the client's name for the event.
    context: Callable[[str, str], Json] = nested_context
    reminder: Callable[[str], Json] = blocked_stop
    refusal: Callable[[str], Json] = denied_call
    #: The tools after which it does not wait for a hook. The hook before a tool speaks instead.
    unawaited_tools: Collection[str] = ()
    #: Whether handlers stand in groups, each with a ``hooks`` list of its own.
    is_grouped: bool = False
    #: Whether a ``matcher`` keeps a hook to the tools that it names.
    has_matchers: bool = False
    #: What else the file must say at its top.
    header: Mapping[str, Any] = {}
    #: Variables for the client itself, which go under ``env`` in the same file unless they are set.
    variables: Mapping[str, str] = {}
    #: For a client that runs no commands, the template that is the whole of the file.
    plugin: str = ""
    #: The keys under which a payload may name its conversation.
    conversation_keys: Sequence[str] = ("session_id",)
    #: The other clients whose hooks it runs too.
    runs_hooks_of: Sequence[str] = ()
    #: Whether a payload comes from this client, where clients run each other's hooks.
    is_caller: Callable[[Json], bool] = lambda _: True
    #: For a client with no event for compaction, what its transcript gains when that happens.
    compaction_mark: bytes = b""
    #: For a client that compacts with no sign at all, the bytes of conversation after which we
    #: assume that it has.
    context_bytes: int = 0
    #: The file where an earlier release put the hooks.
    former_file: str = ""
    #: The client that the commands name, where several clients share the file.
    shared_as: str = ""


class Client(NamedTuple):
    """A program that runs an agent. Paths start at the top of the project."""

    name: str
    label: str
    settings: str
    #: The key under which the settings list MCP servers.
    servers: str
    #: What the user must still do in the client.
    next_step: str
    #: The files of instructions. It reads the first that exists, and the first is the default.
    instructions: Sequence[str] = ()
    hooks: Hooks | None = None
    #: Files and folders that show that a project uses this client.
    signs: Sequence[str] = ()

    #: What stands for the project's folder in the settings.
    top: str = "."
    #: The ``type`` in a server's entry, if it has one.
    transport: str = "stdio"
    variables_key: str = "env"
    command_is_list: bool = False
    #: The file and key where an earlier release put the entry.
    former_settings: tuple[str, str] | None = None
    #: Other names for its settings. One that exists is used instead of a new file.
    other_settings: Sequence[str] = ()
    #: Values at the top of its settings, without which it would not wait for our server.
    startup_settings: Mapping[str, object] = {}
    #: Further values for the server's entry. The user may change them.
    server_settings: Mapping[str, object] = {}
    #: For a client whose settings are the user's and not the project's, returns their folder.
    personal_folder: Callable[[], str] | None = None
    #: The keys of a list of tools that run without approval, and the form of a name in it.
    allowed_tools: tuple[Sequence[str], str] | None = None
    #: The variable in which the client passes the project's folder to a server or hook, if any.
    project_variable: str = ""

    reads_all_instructions: bool = False
    #: Whether ``@path`` in a file of instructions takes in another file.
    follows_imports: bool = False
    #: How many bytes of a file of instructions it reads; 0 for all.
    instructions_limit: int = 0
    #: The keys of a setting that names other files of instructions.
    instructions_setting: Sequence[str] = ()
    #: The key of a setting that names files to read where none of ``instructions`` exists.
    fallback_setting: str = ""
    #: For a file of instructions, the files that it reads instead when they exist.
    overrides: Mapping[str, Sequence[str]] = {}
    #: Whether those count in the folders above the project too.
    reads_parent_folders: bool = False
    switches: Sequence[Switch] = ()
    #: Further files and folders of rules that it loads by itself.
    rules: Sequence[str] = ()

    #: Whether GitHub's cloud agent is this client, and so runs its hooks.
    has_cloud_agent: bool = False
    #: Its place in lists of clients; equal ranks go by name.
    rank: int = 100
    #: A discontinued client can still be set up and removed, but is in no list.
    is_discontinued: bool = False
