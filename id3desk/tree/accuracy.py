"""The held-out metrics that a model stores, and that its exports display."""

import msgspec


class Metric(msgspec.Struct, frozen=True):
    """A value with its 95% confidence interval."""

    value: float
    low: float
    high: float


class RegressionEstimate(msgspec.Struct, frozen=True, kw_only=True):
    """Errors on held-out rows, in the unit of the target."""

    mae: Metric
    rmse: Metric
    r2: Metric
    baseline_mae: float  # of always predicting the mean of the training rows
    baseline_rmse: float
    interval_coverage: float  # the fraction of rows inside their 80% prediction interval
    row_count: int = msgspec.field(name="rows")
    method_description: str = msgspec.field(name="how")
    headline: str
    uncertainty: str  # a sentence on the interval of `mae`, in the format of the target
    caveats: tuple[str, ...] = ()
    unit_noun: str = msgspec.field(default="rows", name="unit")
