"""The training hyperparameters and node overrides, as stored in model and project files."""

from typing import Annotated, Literal

import msgspec

from id3desk.common.errors import InputError
from id3desk.tree.condition import Condition

MethodName = Literal["recommended", "id3", "c45", "cart"]
METHOD_TITLES: dict[MethodName, str] = {
    "recommended": "Recommended",
    "id3": "Textbook ID3",
    "c45": "C4.5",
    "cart": "CART",
}
Task = Literal["classification", "regression"]
GroupSetting = str | Literal[False] | None
MAX_DETAIL = 3


class NodeOverride(msgspec.Struct, frozen=True, omit_defaults=True):
    """A user override of split selection at the node reached by `path`.

    The action "stop" forces a leaf, "grow" enables automatic splitting, and "ask" forces a split
    on the named column.
    """

    path: tuple[Condition, ...]
    action: Literal["stop", "grow", "ask"]
    feature_name: str | None = msgspec.field(default=None, name="column")
    threshold: float | None = None  # if None, the splitter selects it


class Settings(msgspec.Struct, frozen=True):
    method: MethodName | None = None  # None: ID3 for a small categorical table, else Recommended
    max_depth: Annotated[int, msgspec.Meta(ge=0)] | None = None
    min_leaf_rows: Annotated[int, msgspec.Meta(ge=1)] | None = None  # None: the method's default
    max_leaves: Annotated[int, msgspec.Meta(ge=1)] | None = None  # replaces the method's pruning
    detail: Annotated[int, msgspec.Meta(ge=-MAX_DETAIL, le=MAX_DETAIL)] = 0
    # None selects the method's default.
    missing_strategy: Literal["learn", "common"] | None = msgspec.field(default=None, name="blanks")
    # The relative cost of misclassifying a row, by class label.
    costs: dict[str, Annotated[float, msgspec.Meta(ge=1e-9, le=1e9)]] = {}
    # If true, only nodes with an override are split.
    is_manual: bool = msgspec.field(default=False, name="by_hand")
    overrides: tuple[NodeOverride, ...] = msgspec.field(default=(), name="choices")
    # The column that identifies a unit with several rows. None infers it; False disables grouping.
    group: GroupSetting = None
    task: Task | None = None  # None: regression for a number with more than 10 distinct values
    weights: str | None = None  # a column of row weights; None uses the table's weight column

    @property
    def method_title(self) -> str:
        return METHOD_TITLES[self.method or "recommended"]


def validate_settings(**options: object) -> Settings:
    """Build `Settings` from options under their stored, public names, such as `blanks`.

    Raises InputError for an unknown name or an invalid value.
    """
    method = options.get("method")
    if method is not None and method not in METHOD_TITLES:
        raise InputError(f"There is no method “{method}”. Use one of: {', '.join(METHOD_TITLES)}.")
    public_names = [field.encode_name for field in msgspec.structs.fields(Settings)]
    if unknown_names := sorted(set(options) - set(public_names)):
        raise InputError(
            f"There is no setting “{unknown_names[0]}”. "
            f"The settings are: {', '.join(public_names)}."
        )
    try:
        # The hook converts NumPy scalars to Python numbers.
        builtins = msgspec.to_builtins(options, enc_hook=lambda scalar: scalar.item())
        return msgspec.convert(builtins, Settings)
    except (msgspec.ValidationError, AttributeError) as error:
        raise InputError(f"A setting has an invalid value: {error}.") from error
