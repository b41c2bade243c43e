"""Write the larger tables in resources/samples. Requires scikit-learn.

Its argument is extdata/penguins.csv of the R package palmerpenguins (Debian's
r-cran-palmerpenguins).

The target of each synthetic table follows a few simple rules with noise. The other
columns are irrelevant, so that a user can see the tree recover the rules and ignore the rest.
"""

import csv
import random
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from sklearn.datasets import load_breast_cancer

OUTPUT_DIRECTORY = Path(__file__).resolve().parent.parent / "resources" / "samples"
type Row = dict[str, object]


def generate_loan_row(rng: random.Random) -> Row:
    income = round(rng.lognormvariate(10.7, 0.4) / 500) * 500
    score = min(850, max(350, round(rng.gauss(670, 70))))
    debt = round(rng.triangular(0, 70, 25))
    employment = rng.choices(
        ["Employed", "Self-employed", "Retired", "Unemployed"], [62, 16, 12, 10]
    )[0]
    guarantor = _sample_yes_no(rng, 0.35)
    can_pay = debt <= 45 and employment != "Unemployed"
    is_creditworthy = can_pay if score >= 620 else guarantor == "Yes"
    return {
        "Yearly income": income,
        "Amount": rng.randrange(2000, 40001, 500),
        "Purpose": rng.choice(["Car", "Home repair", "Education", "Other"]),
        "Credit score": score,
        "Debt as % of income": debt,
        "Work": employment,
        "Guarantor": guarantor,
        "Repaid": _sample_yes_no(rng, 0.95 if is_creditworthy else 0.12),
    }


def generate_churn_row(rng: random.Random) -> Row:
    contract = rng.choices(["Monthly", "One year", "Two years"], [55, 25, 20])[0]
    months = 1 + int(rng.triangular(0, 72, 0))
    bill = round(rng.uniform(20, 110), 2)
    call_count = rng.choices(range(7), [30, 25, 16, 11, 8, 6, 4])[0]
    is_at_risk = contract == "Monthly" and (call_count >= 4 or (months <= 18 and bill > 60))
    return {
        "Region": rng.choice(["North", "East", "South", "West"]),
        "Contract": contract,
        "Months with us": months,
        "Monthly bill": bill,
        "Support calls": call_count,
        "Pays by": rng.choice(["Card", "Direct debit", "Invoice"]),
        "Left": _sample_yes_no(rng, 0.88 if is_at_risk else 0.04),
    }


def generate_spam_row(rng: random.Random) -> Row:
    known_sender = _sample_yes_no(rng, 0.45)
    link_count = rng.choices(range(10), [26, 20, 13, 9, 7, 7, 6, 5, 4, 3])[0]
    mentions_prize = _sample_yes_no(rng, 0.25)
    requests_password = _sample_yes_no(rng, 0.12)
    is_suspicious = requests_password == "Yes" or (
        known_sender == "No" and (mentions_prize == "Yes" or link_count >= 5)
    )
    return {
        "Sender in contacts": known_sender,
        "Words": round(rng.lognormvariate(4.6, 0.7)),
        "Links": link_count,
        "Mentions a prize": mentions_prize,
        "Asks for a password": requests_password,
        "Has an attachment": _sample_yes_no(rng, 0.2),
        "Message": "Spam" if rng.random() < (0.94 if is_suspicious else 0.03) else "Not spam",
    }


def generate_fraud_row(rng: random.Random) -> Row:
    amount = round(rng.lognormvariate(4.2, 1.1), 2)
    channel = rng.choices(["Shop", "Online", "Cash machine"], [50, 38, 12])[0]
    abroad = _sample_yes_no(rng, 0.2)
    recent_payment_count = rng.choices(range(8), [48, 26, 12, 6, 4, 2, 1, 1])[0]
    is_suspicious = recent_payment_count >= 5 or (
        channel == "Online" and abroad == "Yes" and amount > 100
    )
    return {
        "Amount": amount,
        "Channel": channel,
        "Abroad": abroad,
        "Hour": int(rng.triangular(0, 24, 15)),
        "Payments in the last hour": recent_payment_count,
        "Card age in months": rng.randint(1, 48),
        "Payment": "Fraud" if rng.random() < (0.85 if is_suspicious else 0.01) else "Genuine",
    }


def generate_house_row(rng: random.Random) -> Row:
    location = rng.choices(["Centre", "Suburb", "Village"], [25, 45, 30])[0]
    floor_area = round(rng.triangular(40, 220, 90))
    condition = rng.choices(["Poor", "Fair", "Good", "Excellent"], [12, 28, 40, 20])[0]
    price = 100_000 + floor_area * (5_000 if location == "Centre" else 2_200)
    if condition in ("Poor", "Fair"):
        price = round(price * 0.8)
    return {
        "Location": location,
        "Floor area (m²)": floor_area,
        "Condition": condition,
        "Year built": rng.randint(1920, 2020),
        "Heating": rng.choice(["Gas", "Electric", "Heat pump"]),
        "Price": f"${round(price * rng.lognormvariate(0, 0.18) / 500) * 500:,}",
    }


def load_penguin_rows(source_path: Path) -> Iterable[Row]:
    column_titles = {
        "island": "Island",
        "bill_length_mm": "Bill length (mm)",
        "bill_depth_mm": "Bill depth (mm)",
        "flipper_length_mm": "Flipper length (mm)",
        "body_mass_g": "Body mass (g)",
        "sex": "Sex",
        "species": "Species",
    }
    for record in csv.DictReader(source_path.read_text("utf-8").splitlines()):
        yield {
            name: "" if record[key] == "NA" else record[key] for key, name in column_titles.items()
        }


def load_biopsy_rows() -> Iterable[Row]:
    dataset = load_breast_cancer(as_frame=True)
    frame = dataset.data.filter(like="mean ")
    frame = frame.rename(columns=lambda name: name.removeprefix("mean ").capitalize())
    frame["Diagnosis"] = [dataset.target_names[code].capitalize() for code in dataset.target]
    return frame.to_dict("records")


def _sample_yes_no(rng: random.Random, yes_probability: float) -> str:
    return "Yes" if rng.random() < yes_probability else "No"


def _generate_rows(generate_row: Callable[[random.Random], Row], row_count: int) -> Iterable[Row]:
    rng = random.Random(1)
    return (generate_row(rng) for _ in range(row_count))


def main() -> None:
    tables = {
        "Penguins": load_penguin_rows(Path(sys.argv[1])),
        "Biopsies": load_biopsy_rows(),
        "Loans (made up)": _generate_rows(generate_loan_row, 800),
        "Churn (made up)": _generate_rows(generate_churn_row, 1000),
        "Spam (made up)": _generate_rows(generate_spam_row, 600),
        "Fraud (made up)": _generate_rows(generate_fraud_row, 2000),
        "House prices (made up)": _generate_rows(generate_house_row, 300),
    }
    for name, table in tables.items():
        rows = list(table)
        with (OUTPUT_DIRECTORY / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
