"""Memory for AI coding agents, kept as RST in a git repository.

The names below are the public Python interface. Every submodule is private.
"""

from .model.errors import (
    BuildError,
    InvalidInputError,
    MemoryProtocolError,
    NotFoundError,
    StorageError,
)
from .version import __version__

TYPE_CHECKING = False  # Type checkers know this name, and importing typing can wait.
if TYPE_CHECKING:
    from .agents.api import Agents
    from .agents.briefing import Briefing
    from .bank.api import Bank
    from .citations.drift import Drift
    from .model.memory import Memory
    from .model.outcomes import Exported, Finding, Imported, Written
    from .model.results import Counts, Hit, Listing, Problem, Recall
    from .notes.api import Notes
    from .notes.edits import Operation
    from .notes.note import Note
    from .notes.search import Search
    from .operations.diff import Diff
    from .operations.health.stats import Stats
    from .operations.history import Event
    from .operations.inspect import Inspection
    from .operations.merging.driver import merge_files
    from .operations.semantic import (
        ModelStatus,
        disable_model,
        fetch_model,
        load_model,
        model_status,
    )
    from .site.live import LiveSite
    from .sphinx.build import install_build_requirements
    from .sphinx.upgrade import Upgrade
    from .suggestions.api import Suggestions
    from .suggestions.suggestion import Suggestion, SuggestionPage
    from .workspace import Workspace

#: The names that are imported on first use, with their modules.
_LAZY = {
    "Agents": "agents.api",
    "Bank": "bank.api",
    "Briefing": "agents.briefing",
    "Counts": "model.results",
    "Diff": "operations.diff",
    "Drift": "citations.drift",
    "Event": "operations.history",
    "Exported": "model.outcomes",
    "Finding": "model.outcomes",
    "Hit": "model.results",
    "Imported": "model.outcomes",
    "Inspection": "operations.inspect",
    "Listing": "model.results",
    "LiveSite": "site.live",
    "Memory": "model.memory",
    "ModelStatus": "operations.semantic",
    "Note": "notes.note",
    "Notes": "notes.api",
    "Operation": "notes.edits",
    "Problem": "model.results",
    "Recall": "model.results",
    "Search": "notes.search",
    "Stats": "operations.health.stats",
    "Suggestion": "suggestions.suggestion",
    "SuggestionPage": "suggestions.suggestion",
    "Suggestions": "suggestions.api",
    "Upgrade": "sphinx.upgrade",
    "Workspace": "workspace",
    "Written": "model.outcomes",
    "disable_model": "operations.semantic",
    "fetch_model": "operations.semantic",
    "install_build_requirements": "sphinx.build",
    "load_model": "operations.semantic",
    "merge_files": "operations.merging.driver",
    "model_status": "operations.semantic",
}

__all__ = [
    "Agents",
    "Bank",
    "Briefing",
    "BuildError",
    "Counts",
    "Diff",
    "Drift",
    "Event",
    "Exported",
    "Finding",
    "Hit",
    "Imported",
    "Inspection",
    "InvalidInputError",
    "Listing",
    "LiveSite",
    "Memory",
    "MemoryProtocolError",
    "ModelStatus",
    "NotFoundError",
    "Note",
    "Notes",
    "Operation",
    "Problem",
    "Recall",
    "Search",
    "Stats",
    "StorageError",
    "Suggestion",
    "SuggestionPage",
    "Suggestions",
    "Upgrade",
    "Workspace",
    "Written",
    "__version__",
    "disable_model",
    "fetch_model",
    "install_build_requirements",
    "load_model",
    "merge_files",
    "model_status",
]


if not TYPE_CHECKING:  # A type checker would take any misspelled name for one of these.

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(_LAZY[name], globals(), level=1, fromlist=[name]), name)

    def __dir__() -> list[str]:
        return __all__
