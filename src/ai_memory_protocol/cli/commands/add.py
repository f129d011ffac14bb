"""``add`` and ``update``."""

from collections.abc import Mapping

from ...model.draft import REVIEW_DAYS
from ...model.errors import InvalidInputError, shown
from ...model.schema import CONTRACT_LINKS, FIELDS
from .. import options as opt
from .. import session
from ..writes import acknowledge, text_from


def add(
    type: opt.Type,
    title: opt.Title,
    *,
    tags: opt.Tags = "",
    body: opt.Body = None,
    body_file: opt.BodyFile = "",
    id: opt.NewId = "",
    status: opt.Status = None,
    confidence: opt.Confidence = None,
    source: opt.Source = None,
    scope: opt.Scope = None,
    owner: opt.Owner = None,
    review_days: opt.ReviewDays = REVIEW_DAYS,
    review_after: opt.Date = None,
    expires_at: opt.Date = None,
    valid_from: opt.Date = None,
    field: opt.Fields = None,
    relates: opt.Targets = "",
    supports: opt.Targets = "",
    depends: opt.Targets = "",
    supersedes: opt.Targets = "",
    contradicts: opt.Targets = "",
    example_of: opt.Targets = "",
    link: opt.Links = None,
    cite: opt.Cites = None,
    personal: opt.Personal = False,
    everywhere: opt.Everywhere = False,
    dry_run: opt.DryRun = False,
    rebuild: opt.Rebuild = False,
    allow_secrets: opt.AllowSecrets = False,
) -> None:
    """Record a memory.

    Examples:
    memory add fact "API runs on port 8080" --tags topic:api --body "Set in gateway.toml"
    memory add dec "Use JWT" --tags topic:auth --body-file why.txt --cite src/auth.py:10-40
    memory add pref "Answer briefly" --tags topic:style --body "I skim." --personal --everywhere
    """
    flags = locals()
    workspace = session.workspace()
    written = workspace.add(
        type,
        title,
        tags=tags,
        body=text_from(body, body_file) or "",
        id=id,
        status=status or "",
        fields=_fields(flags) | dict(_pairs(field)),
        links=_links(link, flags),
        cite=cite or (),
        review_days=review_days,
        dry_run=dry_run,
        personal=personal,
        everywhere=everywhere,
        allow_secrets=allow_secrets,
    )
    if dry_run:
        session.say(written.rst)
    acknowledge("Would add" if dry_run else "Added", [written], workspace, rebuild and not dry_run)


def update(
    id: opt.Id,
    *,
    title: opt.NewTitle = None,
    body: opt.Body = None,
    body_file: opt.BodyFile = "",
    add_tags: opt.TagList = "",
    remove_tags: opt.TagList = "",
    status: opt.Status = None,
    reason: opt.Reason = "",
    confidence: opt.Confidence = None,
    source: opt.Source = None,
    scope: opt.Scope = None,
    owner: opt.Owner = None,
    review_after: opt.Date = None,
    expires_at: opt.Date = None,
    valid_from: opt.Date = None,
    field: opt.Fields = None,
    relates: opt.Targets = "",
    supports: opt.Targets = "",
    depends: opt.Targets = "",
    supersedes: opt.Targets = "",
    contradicts: opt.Targets = "",
    example_of: opt.Targets = "",
    link: opt.Links = None,
    unlink: opt.Unlinks = None,
    cite: opt.Cites = None,
    uncite: opt.Uncites = None,
    rebuild: opt.Rebuild = False,
    allow_secrets: opt.AllowSecrets = False,
) -> None:
    """Correct a memory. When the knowledge itself changed, add one that supersedes it.

    Links and citations are added to those it has. An empty value clears a field.

    Examples:
    memory update DEC_use_jwt --confidence medium --add-tags repo:gateway
    memory update DEC_use_jwt --depends FACT_keys_rotate_daily --owner ""
    """
    flags = locals()
    usual = update.__kwdefaults__ or {}
    if all(flags[name] == usual[name] for name in usual.keys() - {"rebuild", "allow_secrets"}):
        raise InvalidInputError("Nothing to change was given. See: memory update --help")
    workspace = session.workspace()
    written = workspace.update(
        id,
        title=title,
        body=text_from(body, body_file),
        status=status,
        fields=_fields(flags)
        | dict(_pairs(field))
        | ({"resolved_reason": reason} if reason else {}),
        add_tags=add_tags,
        remove_tags=remove_tags,
        add_links=_links(link, flags),
        remove_links=_links(unlink, {}),
        cite=cite or (),
        uncite=uncite or (),
        allow_secrets=allow_secrets,
    )
    acknowledge("Updated", [written], workspace, rebuild)


def _pairs(given: list[str] | None) -> list[tuple[str, str]]:
    for text in given or ():
        if "=" not in text:
            raise InvalidInputError(f"{shown(text)} has no '='. Write it as NAME=VALUE.")
    return [text.partition("=")[::2] for text in given or ()]


def _fields(flags: Mapping[str, object]) -> dict[str, str]:
    return {name: value for name in FIELDS if isinstance(value := flags.get(name), str)}


def _links(given: list[str] | None, flags: Mapping[str, object]) -> dict[str, list[str]]:
    links = {name: [value] for name in CONTRACT_LINKS if isinstance(value := flags.get(name), str)}
    for name, targets in _pairs(given):
        links.setdefault(name, []).append(targets)
    return links
