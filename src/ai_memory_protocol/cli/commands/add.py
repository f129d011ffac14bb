"""``add`` and ``update``."""

from ...model.errors import InvalidInputError, shown
from ...model.limits import REVIEW_DAYS
from .. import options as opt
from .. import session
from .. import write_options as write
from ..writes import acknowledge, text_from


def add(
    type: write.Type,
    title: write.Title,
    *,
    tags: write.Tags = "",
    body: write.Body = None,
    body_file: write.BodyFile = "",
    when: write.When = None,
    id: write.NewId = "",
    status: write.Status = None,
    confidence: write.Confidence = None,
    source: write.Source = None,
    scope: write.Scope = None,
    owner: write.Owner = None,
    review_days: write.ReviewDays = REVIEW_DAYS,
    review_after: write.Date = None,
    expires_at: write.Date = None,
    valid_from: write.Date = None,
    field: write.Fields = None,
    relates: write.Targets = "",
    supports: write.Targets = "",
    depends: write.Targets = "",
    supersedes: write.Targets = "",
    contradicts: write.Targets = "",
    example_of: write.Targets = "",
    link: write.Links = None,
    cite: write.Cites = None,
    quote: opt.Quotes = None,
    on_command: write.OnCommand = None,
    on_code: write.OnCode = None,
    enforce: write.Enforce = False,
    personal: write.Personal = False,
    everywhere: write.Everywhere = False,
    dry_run: opt.DryRun = False,
    rebuild: opt.Rebuild = False,
    allow_secrets: opt.AllowSecrets = False,
) -> None:
    """Record a memory.

    Examples:
    memory add fact "API runs on port 8080" --tags topic:api --body "Set in gateway.toml"
    memory add dec "Use JWT" --tags topic:auth --body-file why.txt --cite src/auth.py:10-40
    memory add pref "Use pnpm" --tags tools --body "One lockfile." --on-command "^npm install"
    memory add pref "Answer briefly" --tags topic:style --body "I skim." --personal --everywhere
    """
    fields = _fields(
        field,
        confidence=confidence,
        scope=scope,
        source=source,
        owner=owner,
        review_after=review_after,
        expires_at=expires_at,
        valid_from=valid_from,
    )
    links = _links(
        link,
        relates=relates,
        supports=supports,
        depends=depends,
        supersedes=supersedes,
        contradicts=contradicts,
        example_of=example_of,
    )
    workspace = session.workspace()
    written = workspace.add(
        type,
        title,
        tags=tags,
        body=text_from(body, body_file) or "",
        id=id,
        status=status or "",
        when=when or "",
        fields=fields,
        links=links,
        cite=cite or (),
        quote=quote or (),
        on_command=on_command or "",
        on_code=on_code or "",
        enforce=enforce,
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
    title: write.NewTitle = None,
    body: write.Body = None,
    body_file: write.BodyFile = "",
    when: write.When = None,
    add_tags: write.TagList = "",
    remove_tags: write.TagList = "",
    status: write.Status = None,
    reason: write.Reason = "",
    confidence: write.Confidence = None,
    source: write.Source = None,
    scope: write.Scope = None,
    owner: write.Owner = None,
    review_after: write.Date = None,
    expires_at: write.Date = None,
    valid_from: write.Date = None,
    field: write.Fields = None,
    relates: write.Targets = "",
    supports: write.Targets = "",
    depends: write.Targets = "",
    supersedes: write.Targets = "",
    contradicts: write.Targets = "",
    example_of: write.Targets = "",
    link: write.Links = None,
    unlink: write.Unlinks = None,
    cite: write.Cites = None,
    quote: opt.Quotes = None,
    uncite: write.Uncites = None,
    on_command: write.OnCommand = None,
    on_code: write.OnCode = None,
    enforce: write.Enforce = False,
    no_enforce: write.NoEnforce = False,
    rebuild: opt.Rebuild = False,
    allow_secrets: opt.AllowSecrets = False,
) -> None:
    """Correct a memory. When the knowledge itself changed, add one that supersedes it.

    Links and citations are added to those it has. An empty value clears a field.

    Examples:
    memory update DEC_use_jwt --confidence medium --add-tags repo:gateway
    memory update DEC_use_jwt --depends FACT_keys_rotate_daily --owner ""
    """
    if enforce and no_enforce:
        raise InvalidInputError("--enforce and --no-enforce contradict each other. Give one.")
    fields = _fields(
        field,
        confidence=confidence,
        scope=scope,
        source=source,
        owner=owner,
        review_after=review_after,
        expires_at=expires_at,
        valid_from=valid_from,
        resolved_reason=reason or None,
    )
    links = _links(
        link,
        relates=relates,
        supports=supports,
        depends=depends,
        supersedes=supersedes,
        contradicts=contradicts,
        example_of=example_of,
    )
    new_body = text_from(body, body_file)
    # An empty text is a change, since it clears the value. An empty list is none.
    texts = (title, new_body, when, status, on_command, on_code)
    others = (
        fields,
        links,
        unlink,
        add_tags,
        remove_tags,
        cite,
        uncite,
        quote,
        enforce,
        no_enforce,
    )
    if all(text is None for text in texts) and not any(others):
        raise InvalidInputError("Nothing to change was given. See: memory update --help")
    workspace = session.workspace()
    written = workspace.update(
        id,
        title=title,
        body=new_body,
        when=when,
        status=status,
        fields=fields,
        add_tags=add_tags,
        remove_tags=remove_tags,
        add_links=links,
        remove_links=_links(unlink),
        cite=cite or (),
        quote=quote or (),
        uncite=uncite or (),
        on_command=on_command,
        on_code=on_code,
        enforce=enforce if enforce or no_enforce else None,
        allow_secrets=allow_secrets,
    )
    acknowledge("Updated", [written], workspace, rebuild)


def _pairs(given: list[str] | None) -> list[tuple[str, str]]:
    for text in given or ():
        if "=" not in text:
            raise InvalidInputError(f"{shown(text)} has no '='. Write it as NAME=VALUE.")
    return [text.partition("=")[::2] for text in given or ()]


def _fields(pairs: list[str] | None, **flags: str | None) -> dict[str, str]:
    """Return the fields that were given, by flags of their own or as ``NAME=VALUE``."""
    return {name: value for name, value in flags.items() if value is not None} | dict(_pairs(pairs))


def _links(pairs: list[str] | None, **flags: str) -> dict[str, list[str]]:
    """Return the links that were given, by flags of their own or as ``TYPE=IDS``."""
    links = {name: [targets] for name, targets in flags.items() if targets}
    for name, targets in _pairs(pairs):
        links.setdefault(name, []).append(targets)
    return links
