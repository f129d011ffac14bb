"""The parents and siblings of the nodes that a walk down a syntax tree has passed."""

from collections.abc import Iterator

from tree_sitter import Node


class Relatives:
    """Tree-sitter finds a parent or a sibling by descending from the root each time.

    In deep code, such as a long chain of ``else if``, that makes a walk quadratic.
    """

    def __init__(self) -> None:
        self._places: dict[int, tuple[Node, list[Node], int]] = {}

    def enter(self, node: Node) -> list[Node]:
        """Return a node's children, and remember where each one stands."""
        children = node.children
        for index, child in enumerate(children):
            self._places[child.id] = (node, children, index)
        return children

    def parent(self, node: Node | None) -> Node | None:
        """Return a node's parent; ``None`` for the root."""
        place = self._places.get(node.id) if node else None
        return place[0] if place else None

    def parent_type(self, node: Node) -> str:
        """Return the type of a node's parent; empty for the root."""
        parent = self.parent(node)
        return parent.type if parent else ""

    def before(self, node: Node) -> Iterator[Node]:
        """Yield a node's earlier siblings, the nearest first."""
        _, siblings, index = self._places.get(node.id, (node, [], 0))
        return (siblings[at] for at in reversed(range(index)))

    def after(self, node: Node) -> Iterator[Node]:
        """Yield a node's later siblings, the nearest first."""
        _, siblings, index = self._places.get(node.id, (node, [], 0))
        return (siblings[at] for at in range(index + 1, len(siblings)))
