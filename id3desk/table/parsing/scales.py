"""Recognizes category labels that form a common ordinal scale, and sorts them."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from id3desk.table.parsing.dates import find_month_number
from id3desk.table.parsing.ranges import rank_ranges

MIN_LEVEL_COUNT = 3  # two labels can be split in only one way

# Ascending. A comma separates levels, and a slash the synonyms of one level.
_FIXED_SCALES = (
    "never, almost never/hardly ever/very rarely, rarely/seldom, occasionally, sometimes, "
    "about half the time, often/frequently/regularly, very often/very frequently, "
    "usually/most of the time/mostly, almost always/nearly always, always/all the time",
    "never, rarely/less often, yearly/annually/once a year, a few times a year/several times a year"
    "/quarterly, less than once a month/less than monthly, monthly/once a month, "
    "a few times a month/several times a month/fortnightly, less than once a week, "
    "weekly/once a week, a few times a week/several times a week, most days, "
    "daily/every day/once a day, several times a day/hourly",
    "none/absent, minimal/trivial, mild/minor/light/slight, moderate, major/serious/heavy, severe, "
    "very severe, critical/extreme",
    "none/not at all, very little, a little/slightly, some/somewhat, moderately/a moderate amount, "
    "quite a bit, a lot/very/very much, a great deal/extremely",
    "none, vlow/very low/lowest, low, med/medium/mid/middle/moderate/normal/average, high, "
    "vhigh/very high/highest, urgent/critical/extreme",
    "terrible/awful, very poor/very bad, poor/bad, below average, fair, average/ok/okay/neutral"
    "/satisfactory/typical, above average, good, very good/vgood, great, excellent, outstanding",
    "xxs, xs/extra small/tiny/very small, s/small, m/med/medium, l/large/big, "
    "xl/extra large/very large, xxl/huge, xxxl",
    "novice, beginner/basic, intermediate, advanced, expert",
    "monday/mon/montag/lundi/lunes, tuesday/tue/tues/dienstag/mardi/martes, "
    "wednesday/wed/mittwoch/mercredi/miércoles, thursday/thu/thur/thurs/donnerstag/jeudi/jueves, "
    "friday/fri/freitag/vendredi/viernes, saturday/sat/samstag/samedi/sábado, "
    "sunday/sun/sonntag/dimanche/domingo",
)
_RANKS_BY_SCALE = [
    {word: rank for rank, level in enumerate(scale.split(", ")) for word in level.split("/")}
    for scale in _FIXED_SCALES
]

# A rating scale is one adjective or verb, or a pair of opposites, with these modifiers.
_MODIFIER_RANKS = {
    modifier: rank
    for rank, modifiers in {
        -6: "not at all",
        -4: "not",
        -2: "not very/not so/not too/not really",
        1: "slightly/a little/a bit/mildly",
        2: "somewhat/partly/partially/rather/tend to",
        3: "moderately/fairly/quite/mostly",
        5: "very/much/highly",
        6: "strongly/extremely/completely/totally/entirely/fully/definitely",
    }.items()
    for modifier in modifiers.split("/")
}
_UNMODIFIED_RANK = 4
_MODIFIERS = "|".join(sorted(_MODIFIER_RANKS, key=len, reverse=True))
_RATING_PATTERN = re.compile(rf"(?:({_MODIFIERS}) )?(\w+)(?: ({_MODIFIERS}))?")
_NEUTRAL_PATTERN = re.compile(
    r"neutral|neither( .+)?|undecided|indifferent|mixed|moderate|(about )?the same|no change"
)
_POSITIVE_BY_NEGATIVE = {
    "difficult": "easy", "hard": "easy", "worse": "better", "negative": "positive",
    "oppose": "support", "less": "more", "bad": "good", "poor": "good", "low": "high",
    "sad": "happy", "weak": "strong", "slow": "fast",
}  # fmt: skip
_NUMBERED_LABEL_PATTERN = re.compile(r"\(?(\d{1,2})(?:\s*[-–=:.)]\s*\(?[^\W\d].*|\s*\(\D.*\))?")


@lru_cache(maxsize=256)  # the questions of a survey share a few scales
def sort_scale_labels(labels: frozenset[str]) -> tuple[str, ...] | None:
    """Return `labels` in ascending order, or None unless all belong to one known scale."""
    if len(labels) < MIN_LEVEL_COUNT:
        return None
    texts = [" ".join(label.casefold().replace("_", " ").split()) for label in labels]
    for rank_texts in _iterate_rankers():
        ranks = rank_texts(texts)
        if ranks is not None and len(set(ranks)) >= MIN_LEVEL_COUNT:
            return tuple(label for _, label in sorted(zip(ranks, labels, strict=True)))
    return None


def _iterate_rankers() -> Iterator[Callable[[list[str]], list[int] | None]]:
    for ranks in _RANKS_BY_SCALE:
        yield partial(_rank_fixed_scale, ranks)
    yield from (_rank_ratings, _rank_months, rank_ranges, _rank_numbered_labels)


def _rank_fixed_scale(ranks: dict[str, int], texts: list[str]) -> list[int] | None:
    return [ranks[text] for text in texts] if all(text in ranks for text in texts) else None


def _rank_ratings(texts: list[str]) -> list[int] | None:
    ranks, stems = [], set()
    for text in texts:
        if _NEUTRAL_PATTERN.fullmatch(text):
            ranks.append(0)
            continue
        if not (match := _RATING_PATTERN.fullmatch(text)):
            return None
        word = match[2]
        stem = _POSITIVE_BY_NEGATIVE.get(word) or re.sub("^(dis|un)", "", word)
        rank = _MODIFIER_RANKS.get(match[1] or match[3], _UNMODIFIED_RANK)
        ranks.append(rank if stem == word else -rank)
        stems.add(stem)
    return ranks if len(stems) == 1 else None


def _rank_months(texts: list[str]) -> list[int] | None:
    months = [find_month_number(text.rstrip(".")) if len(text) >= 3 else 0 for text in texts]
    return months if all(months) else None


def _rank_numbered_labels(texts: list[str]) -> list[int] | None:
    """Rank "1 - Not at all", "2", "3", "4 - A lot".

    If every number has a description they may be the codes of a nominal variable, so the
    descriptions must form a scale too.
    """
    matches = list(filter(None, map(_NUMBERED_LABEL_PATTERN.fullmatch, texts)))
    numbers = [int(match[1]) for match in matches]
    described_texts = [text for text in texts if not text.isdigit()]
    if len(set(numbers)) < len(texts) or len(described_texts) < 2:
        return None
    if len(described_texts) < len(texts):
        return numbers if max(numbers) - min(numbers) <= 10 else None
    descriptions = [re.sub(r"^[\W\d]+|\)$", "", text) for text in texts]
    levels = sort_scale_labels(frozenset(descriptions))
    return (levels and [levels.index(description) for description in descriptions]) or None
