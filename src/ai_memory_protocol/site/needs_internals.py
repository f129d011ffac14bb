"""The names that the site takes from outside Sphinx-Needs' public API.

They may change in any minor release. :mod:`.extension` builds the plain site where they have.
"""

from sphinx_needs.config import NeedsSphinxConfig
from sphinx_needs.data import SphinxNeedsData
from sphinx_needs.directives.needflow import NeedflowGraphiz, NeedflowPlantuml
from sphinx_needs.directives.needlist import Needlist
from sphinx_needs.directives.needtable import Needtable, NeedtableRow, NeedtableTable
from sphinx_needs.filter_common import process_filters
from sphinx_needs.functions.functions import find_and_replace_node_content
from sphinx_needs.need_item import NeedItem
from sphinx_needs.nodes import Need
from sphinx_needs.views import NeedsView

__all__ = [
    "Need",
    "NeedItem",
    "NeedflowGraphiz",
    "NeedflowPlantuml",
    "Needlist",
    "NeedsSphinxConfig",
    "NeedsView",
    "Needtable",
    "NeedtableRow",
    "NeedtableTable",
    "SphinxNeedsData",
    "find_and_replace_node_content",
    "process_filters",
]
