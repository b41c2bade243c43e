"""User-facing definitions of the probability and the prediction interval."""

INTERVAL_TITLE = "80% prediction interval"
PROBABILITY_DEFINITION = (
    "Probability is the estimated chance that the answer is right for a new case. It is the share "
    "of the rows behind the answer that agree with it, pulled toward the larger group above them "
    "when they are few."
)
INTERVAL_DEFINITION = (
    f"The {INTERVAL_TITLE} is the range in which the true value is expected to lie for 8 in 10 "
    "new cases that follow the rule."
)
