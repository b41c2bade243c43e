"""The record types of the model file. docs/model.schema.json is generated from them."""

from typing import Annotated, Any, Final, Literal

import msgspec

from id3desk.common.errors import InputError
from id3desk.table.core.derivation import Derivation
from id3desk.tree.accuracy import RegressionEstimate
from id3desk.tree.feature import Feature
from id3desk.tree.model import AccuracyEstimate
from id3desk.tree.nodes import StopReason
from id3desk.tree.settings import Settings

FORMAT_NAME: Final = "id3desk-model"
FORMAT_VERSION: Final = 2

# Spelled out, so that renaming an enum member cannot change the file format.
STORED_STOP_REASONS: dict[int, str | None] = {
    StopReason.NONE: None,
    StopReason.PURE: "pure",
    StopReason.NO_CANDIDATE: "no_candidate",
    StopReason.MAX_DEPTH: "max_depth",
    StopReason.TOO_FEW_ROWS: "too_few_rows",
    StopReason.NO_GAIN: "no_gain",
    StopReason.PRUNED: "pruned",
    StopReason.MAX_LEAVES: "max_leaves",
    StopReason.OVERRIDE: "by_hand",
    StopReason.UNDECIDED: "undecided",
}

PositiveInt32 = Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]
NonNegativeInt32 = Annotated[int, msgspec.Meta(ge=0, le=2**31 - 1)]
Weight = Annotated[float, msgspec.Meta(gt=0)]
ClassCountsByLabel = Annotated[dict[str, PositiveInt32], msgspec.Meta(min_length=1)]


class NodeRecord(msgspec.Struct, omit_defaults=True, kw_only=True, gc=False):
    node_index: NonNegativeInt32 = msgspec.field(name="id")
    parent_index: NonNegativeInt32 | None = msgspec.field(default=None, name="parent")
    categories: list[str] = msgspec.field(default_factory=list, name="values")
    is_missing_branch: bool = msgspec.field(default=False, name="takes_blank")
    has_missing_rows: bool = msgspec.field(default=False, name="blank_seen")
    feature_name: str | None = msgspec.field(default=None, name="question")
    threshold: float | None = None
    gain: float | None = None
    stop_reason: str | None = msgspec.field(default=None, name="stop")
    is_overridden: bool = msgspec.field(default=False, name="by_hand")


class ClassNodeRecord(NodeRecord, kw_only=True):
    class_counts: ClassCountsByLabel = msgspec.field(name="counts")
    class_weights: dict[str, Weight] = msgspec.field(default_factory=dict, name="weights")
    prediction: str = msgspec.field(name="answer")
    entropy: float


class NumberNodeRecord(NodeRecord, kw_only=True):
    row_count: PositiveInt32 = msgspec.field(name="rows")
    weight: Weight | None = None
    mean: float
    variance: Annotated[float, msgspec.Meta(ge=0)]
    prediction: float = msgspec.field(name="answer")
    interval: tuple[float, float]
    histogram: list[NonNegativeInt32]


class ModelFile[Record](msgspec.Struct, kw_only=True):
    format: Literal["id3desk-model"]
    version: Literal[1, 2]
    target_name: str = msgspec.field(name="target")
    classes: list[str]
    numeric_target: Feature | None = None  # set for regression, which has no classes
    features: list[Feature] = msgspec.field(name="columns")
    settings: Settings
    accuracy: AccuracyEstimate | None
    errors: RegressionEstimate | None = None  # replaces `accuracy` for regression
    excluded_row_count: NonNegativeInt32 = msgspec.field(name="rows_left_out")
    target_derivation: Derivation | None = None
    nodes: Annotated[list[Record], msgspec.Meta(min_length=1)]


class FileHeader(msgspec.Struct):
    format: str = ""
    version: int = 0


def validate_file_header(
    content: bytes, file_name: str, file_type_noun: str, expected_format: str, max_version: int
) -> None:
    """Raise InputError if JSON `content` has another format or a version above `max_version`."""
    header = msgspec.json.decode(content, type=FileHeader)
    if header.format != expected_format:
        raise InputError(
            f"“{file_name}” is not an ID3 Desk {file_type_noun}. Choose a file saved as one."
        )
    if header.version > max_version:
        raise InputError(
            f"“{file_name}” was saved by a newer ID3 Desk (format version {header.version}; this "
            f"one reads up to {max_version}). Update ID3 Desk to open it."
        )


def build_json_schema() -> dict[str, Any]:
    # msgspec has no union of untagged structs, so the two node types are combined here.
    (file_schema, *node_schemas), definitions = msgspec.json.schema_components(
        [ModelFile, ClassNodeRecord, NumberNodeRecord]
    )
    definitions["ModelFile"]["properties"]["nodes"]["items"] = {"anyOf": node_schemas}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **file_schema,
        "$defs": definitions,
    }
