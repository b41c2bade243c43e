"""Node positions: networkx assigns depth and order, and Reingold-Tilford the horizontal spacing."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from operator import sub

import networkx as nx
import numpy as np

from id3desk.common.arrays import FloatArray, IntArray
from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.common.ragged import find_run_starts
from id3desk.tree.nodes import Tree
from id3desk.tree.topology import NO_PARENT

NODES_PER_BATCH = 2_000  # between progress reports


@dataclass(frozen=True, eq=False)
class TreeLayout:
    """Arrays are indexed by layout index, which enumerates the visible nodes breadth-first."""

    node_indices: IntArray  # indices into the tree, ascending
    parent_indices: IntArray  # layout indices; NO_PARENT at the displayed root
    depths: IntArray  # relative to the displayed root
    x_positions: FloatArray  # in node widths, from 0; neighbors are at least 1 apart

    def __len__(self) -> int:
        return len(self.node_indices)

    @cached_property
    def level_offsets(self) -> IntArray:
        """Depth `d` has the layout indices `range(level_offsets[d], level_offsets[d + 1])`."""
        return np.append(find_run_starts(self.depths), len(self))

    @cached_property
    def child_offsets(self) -> IntArray:
        """The children of layout index `i` are `range(child_offsets[i], child_offsets[i + 1])`."""
        return _compute_child_offsets(self.parent_indices)

    @cached_property
    def width(self) -> float:
        """In node widths."""
        return float(self.x_positions.max()) + 1

    @property
    def height(self) -> int:
        """In levels."""
        return int(self.depths[-1]) + 1

    def find_layout_index(self, node_index: int) -> int | None:
        """Return None if the node is not in the layout."""
        index = int(np.searchsorted(self.node_indices, node_index))
        return index if index < len(self) and self.node_indices[index] == node_index else None


def build_graph(
    tree: Tree, node_indices: IntArray, progress: ProgressCallback = ignore_progress
) -> nx.DiGraph:
    """Return the graph of `node_indices`, which are ascending and form a connected subtree."""
    graph: nx.DiGraph = nx.DiGraph()
    graph.add_node(int(node_indices[0]))
    for start in range(1, len(node_indices), NODES_PER_BATCH):
        progress(start / len(node_indices))
        batch = node_indices[start : start + NODES_PER_BATCH]
        graph.add_edges_from(zip(tree.parent_indices[batch].tolist(), batch.tolist(), strict=True))
    return graph


def compute_layout(
    tree: Tree, node_indices: IntArray, progress: ProgressCallback = ignore_progress
) -> TreeLayout:
    """Return the layout of `node_indices`, which are ascending and form a connected subtree."""
    graph = build_graph(tree, node_indices, scale_progress(progress, 0, 0.3))
    positions = nx.bfs_layout(graph, int(node_indices[0]), align="horizontal")
    progress(0.6)
    graph_x, graph_y = np.array([positions.pop(node) for node in node_indices.tolist()]).T
    _, depths = np.unique(graph_y, return_inverse=True)
    ordered_nodes = node_indices[np.lexsort((graph_x, depths))]
    parent_nodes = tree.parent_indices[ordered_nodes[1:]]
    parent_indices = np.append(NO_PARENT, np.searchsorted(ordered_nodes, parent_nodes))
    x_positions = _compute_x_positions(parent_indices, scale_progress(progress, 0.6, 1))
    return TreeLayout(ordered_nodes, parent_indices, depths, x_positions - x_positions.min())


def _compute_child_offsets(parent_indices: IntArray) -> IntArray:
    return np.cumsum(np.bincount(parent_indices + 1, minlength=len(parent_indices) + 1))


class _Contour:
    """The x of a subtree's leftmost or rightmost node at each depth, deepest first.

    The actual positions are `x_values` plus `shift`, so moving a subtree takes constant time.
    """

    __slots__ = ("shift", "x_values")

    def __init__(self) -> None:
        self.x_values: list[float] = [0.0]
        self.shift = 0.0

    def merge_outer(self, outer: _Contour) -> _Contour:
        """Return `outer`, continued by this contour below its last level. Consumes both."""
        if len(outer.x_values) >= len(self.x_values):
            return outer
        shifted_values = [x + outer.shift - self.shift for x in outer.x_values]
        self.x_values[-len(shifted_values) :] = shifted_values
        return self


def _compute_x_positions(parent_indices: IntArray, progress: ProgressCallback) -> FloatArray:
    """Reingold-Tilford: pack sibling subtrees by their contours, and center each parent."""
    node_count = len(parent_indices)
    child_offsets = _compute_child_offsets(parent_indices).tolist()
    x_positions = [0.0] * node_count  # relative to the parent until the last pass
    contours: dict[int, tuple[_Contour, _Contour]] = {}  # left and right, of non-leaf subtrees
    for index in reversed(range(node_count)):
        if index % NODES_PER_BATCH == 0:
            progress(1 - index / node_count)
        start, stop = child_offsets[index], child_offsets[index + 1]
        if start == stop:
            continue
        left, right = contours.pop(start, (_Contour(), _Contour()))
        fixed_children = [start]
        for child in range(start + 1, stop):
            if child in contours or child == stop - 1:
                fixed_children.append(child)
            child_left, child_right = contours.pop(child, (_Contour(), _Contour()))
            overlap = max(
                map(sub, reversed(right.x_values), reversed(child_left.x_values), strict=False)
            )
            x_positions[child] = shift = overlap + right.shift - child_left.shift + 1
            child_left.shift += shift
            child_right.shift += shift
            left, right = child_left.merge_outer(left), right.merge_outer(child_right)
        center = x_positions[stop - 1] / 2
        for first, last in pairwise(fixed_children):  # spaces the leaves between them evenly
            first_x, distance = x_positions[first], x_positions[last] - x_positions[first]
            for child in range(first + 1, last):
                x_positions[child] = first_x + distance * (child - first) / (last - first)
        for child in range(start, stop):
            x_positions[child] -= center
        for contour in left, right:
            contour.shift -= center
            contour.x_values.append(-contour.shift)
        contours[index] = left, right
    for index, parent_index in enumerate(parent_indices[1:].tolist(), 1):
        x_positions[index] += x_positions[parent_index]
    return np.array(x_positions)
