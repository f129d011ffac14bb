"""The memories that match the first prompt of a conversation."""

import re

from ...model import limits
from ...operations.recall import Query, recall
from ...transaction.reading import Transaction
from ..audience import Audience
from ..client import Client
from . import texts
from .conversation import Conversation

_MOST = 3
#: A hit that scores less than this share of the best one is a loose match.
_SHARE_OF_BEST = 0.8


def matches(transaction: Transaction, conversation: Conversation, client: Client, text: str) -> str:
    """Return the strong matches for a prompt; nothing if the best is weak."""
    # Gemini CLI puts the start hook's reply before the prompt.
    words = re.sub(r"\A\s*<(hook_context)>.*?</\1>", "", text, flags=re.S).strip()[: limits.QUERY]
    if not words:
        return ""
    hits = recall(transaction, Query(words=words, limit=_MOST)).hits
    audience, unseen = Audience(transaction, client), conversation.unseen(h.memory for h in hits)
    strong = [
        hit
        for hit in hits
        if not hit.weak
        and hit.score >= _SHARE_OF_BEST * hits[0].score
        and hit.memory in unseen
        and not audience.has_loaded(hit.memory)
    ]
    reply, shown = texts.about_prompt(strong, audience)
    conversation.deliver(shown)
    return reply
