"""A made-up table with a numeric target that a tree of four leaves fits."""

BASE_PRICES = {
    ("Small", "No"): 100,
    ("Small", "Yes"): 150,
    ("Large", "No"): 300,
    ("Large", "Yes"): 380,
}
FLATS_CSV = "Size,Garden,Price\n" + "".join(
    f'{size},{garden},"${base_price + offset},000"\n'
    for (size, garden), base_price in BASE_PRICES.items()
    for offset in range(-10, 11)
)
