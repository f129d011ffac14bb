"""The commands that edit, retire and rename memories."""

from typing import Annotated

from ...model.errors import InvalidInputError
from ...render.stale import title
from ...render.text import counted, one_line
from .. import options as opt
from .. import session
from ..interactive import ask, edit_in_editor
from ..parser import Argument, Option
from ..writes import acknowledge


def deprecate(
    id: Annotated[str, Argument(metavar="[ID]", help="The memory that no longer holds.")] = "",
    ids: Annotated[str, Option(help="Several, comma-separated.")] = "",
    by: Annotated[str, Option(metavar="ID", help="The memory that supersedes it.")] = "",
    rebuild: opt.Rebuild = False,
) -> None:
    """Retire memories that another replaces. For one with no successor, use resolve.

    Examples:
    memory deprecate FACT_port_is_8080 --by FACT_port_is_9090
    """
    workspace = session.workspace()
    acknowledge("Deprecated", workspace.deprecate([id, ids], by=by), workspace, rebuild)


def prune(
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    personal: Annotated[
        bool, Option("--personal", help="Your personal ones instead, which git cannot bring back.")
    ] = False,
) -> None:
    """Remove deprecated memories, with the links to them.

    Examples:
    memory prune --yes
    """
    workspace = session.workspace()
    deprecated = workspace.list(status="deprecated", personal=personal)
    for memory in deprecated:
        session.say(one_line(f"[{memory.id}] {title(memory)} (deprecated)"))
    if (
        deprecated
        and not yes
        and ask(f"Remove {counted(len(deprecated))}?", ("no", "yes")) != "yes"
    ):
        confirm = "memory prune --personal --yes" if personal else "memory prune --yes"
        raise InvalidInputError(f"Nothing was removed. Confirm with: {confirm}")
    removed = workspace.prune((memory.id for memory in deprecated), personal=personal)
    session.say(f"Removed {counted(len(removed))}.")
    may_hint = not personal and session.wants_personal()
    if may_hint and workspace.list(status="deprecated", personal=True):
        session.say("Deprecated personal memories were kept. Remove them with --personal.")


def edit(id: opt.Id, allow_secrets: opt.AllowSecrets = False) -> None:
    """Open a memory's RST in $VISUAL or $EDITOR. It is checked before it is stored.

    Examples:
    memory edit DEC_use_jwt
    """
    edit_in_editor(session.workspace(), id, allow_secrets)


def rename(
    id: opt.Id,
    new_id: Annotated[str, Argument(help="The ID it is to have.")],
    at: Annotated[
        str, Option(metavar="FILE[:LINE]", help="Which one, when two share the ID.")
    ] = "",
) -> None:
    """Give a memory another ID, and point the links to it there.

    Examples:
    memory rename DEC_jwt DEC_use_jwt
    memory rename DEC_cache DEC_cache_pages --at memory/decisions.rst:40
    """
    memory = session.workspace().rename(id, new_id, at=at)
    session.say(f"Renamed {id} to {memory.id} → {memory.file}")
