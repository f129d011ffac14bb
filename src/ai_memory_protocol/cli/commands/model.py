"""``memory model``: semantic recall."""

from typing import Annotated

from ... import disable_model, fetch_model
from ...model.errors import NotFoundError
from ..display import progress
from ..parser import Argument, Option
from ..session import say, workspace


def fetch(
    name: Annotated[str, Argument(help="english (24 MB) or multilingual (480 MB).")] = "english",
    mirror: Annotated[
        str, Option("--from", metavar="DIR", help="Take the files from DIR/owner/model instead.")
    ] = "",
) -> None:
    """Download a local model, so that recall also finds by meaning. Needs the semantic extra.

    Examples:
    memory model fetch
    memory model fetch multilingual
    """
    say(f"Recall now uses the {name} model in {fetch_model(name, mirror=mirror)}")
    try:
        opened = workspace()
    except NotFoundError:
        return  # The model belongs to the user, and needs no workspace.
    with progress("Embedding") as advance:
        opened.embed(progress=advance)


def off() -> None:
    """Go back to recall by keywords alone.

    Examples:
    memory model off
    """
    disable_model()
    say("Recall now uses keywords alone.")
