"""The rules that speak up when a shell command matches them."""

from ...transaction.reading import Transaction
from ...triggers import commands
from .conversation import Conversation


def before_command(transaction: Transaction, conversation: Conversation, command: str) -> str:
    """Return why a command is held back; nothing if it may run."""
    matched = commands.rules_for(transaction, command)
    enforced = [rule.memory for rule in matched if rule.is_enforced]
    holding = enforced or conversation.unwarned(rule.memory for rule in matched)
    if not holding:
        return ""
    from . import texts

    text, told = texts.refused(holding) if enforced else texts.held_back(holding)
    conversation.warn(told)
    return text


def after_command(transaction: Transaction, conversation: Conversation, command: str) -> str:
    """Return the rules on a command that no hook could hold back, each once."""
    matched = commands.rules_for(transaction, command)
    if not (unwarned := conversation.unwarned(rule.memory for rule in matched)):
        return ""
    from . import texts

    text, told = texts.command_ran(unwarned)
    conversation.warn(told)
    return text
