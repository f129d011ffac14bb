"""Every command, in the order of the help.

A command is a function. Its signature defines its arguments and flags, and its docstring is its
help. To add one, write the function and name it below.
"""

from collections.abc import Callable


class Command:
    """Where a command's function is. Its module is imported only when the command is used."""

    def __init__(self, module: str, function: str, panel: str = "Commands") -> None:
        """``panel`` is the heading that it stands under in the help."""
        self.module, self.function, self.panel = module, function, panel

    def load(self) -> Callable[..., None]:
        """Return the function."""
        module = __import__(self.module, globals(), level=1)
        function: Callable[..., None] = getattr(module, self.function)
        return function


class Group:
    """Commands that share a first word."""

    def __init__(self, help: str, commands: "dict[str, Command | Group]", panel: str = "") -> None:
        self.help, self.commands, self.panel = help, commands, panel


def _in(module: str, names: str, panel: str = "Commands") -> dict[str, Command | Group]:
    return {name: Command(module, name, panel) for name in names.split()}


_OTHERS = "Other tools' memories"
MEMORY = Group(
    "Memory for AI coding agents, kept as RST in your git repository.",
    {
        **_in("recall", "recall get", "Read"),
        "list": Command("browse", "list_memories", "Read"),
        **_in("browse", "related tags stats", "Read"),
        **_in("agents", "prime", "Read"),
        **_in("add", "add update", "Write"),
        **_in("suggest", "suggest", "Write"),
        **_in("upkeep", "edit deprecate rename", "Write"),
        **_in("stale", "stale review verify resolve", "Keep true"),
        **_in("upkeep", "prune", "Keep true"),
        **_in("check", "check", "Team"),
        **_in("diff", "diff", "Team"),
        **_in("git", "history tidy", "Team"),
        "git": Group("Merge by memory and by field.", _in("git", "install resolve merge"), "Team"),
        **_in("project", "init", "Workspace"),
        **_in("setup", "setup", "Workspace"),
        **_in("hook", "hook", "Workspace"),
        **_in("project", "rebuild doctor upgrade", "Workspace"),
        **_in("site", "serve", "Workspace"),
        "model": Group("Recall by meaning.", _in("model", "fetch off"), "Workspace"),
        "import": Command("transfer", "import_memories", _OTHERS),
        **_in("transfer", "export", _OTHERS),
        "note": Group(
            "Markdown notes, as in Basic Memory.",
            _in("notes", "write read edit move search context"),
            _OTHERS,
        ),
        "bank": Group(
            "The memory bank's five sections.", _in("bank", "init status read add"), _OTHERS
        ),
    },
)
