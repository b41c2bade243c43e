import os
import re

import pandas as pd
import pytest

import id3desk
from id3desk.common.formatting import format_percent
from id3desk.evaluation.result import evaluate_model
from id3desk.table.io.reading import read_table
from id3desk.training.dataset.encoding import encode_dataset
from id3desk.training.trainer import train_tree
from id3desk.tree.feature import create_category_matcher
from id3desk.tree.settings import Settings
from tests.support import export_cases

CONTROL_SELECTOR = "form input, form select"
# Sets the form's controls for each case, which is faster than sending keys.
PREDICT_CASES_SCRIPT = f"""
const controls = [...document.querySelectorAll("{CONTROL_SELECTOR}")];
return arguments[0].map((texts) => {{
  controls.forEach((control, index) => {{ control.value = texts[index]; }});
  document.querySelector("form").dispatchEvent(new Event("input"));
  return ["answer", "support"].map((id) => document.getElementById(id).textContent);
}});
"""
# Returns the lowest WCAG contrast ratio of any visible text against its composited background.
MIN_CONTRAST_SCRIPT = """
const parseColor = (text) =>
  text.match(/rgba?\\(([^)]*)/)?.[1].split(",").map(Number) ?? [0, 0, 0, 0];
const blend = ([r, g, b, alpha = 1], base) =>
  [r, g, b].map((x, i) => x * alpha + base[i] * (1 - alpha));
const getBackground = (element) => {
  if (!element) return [0, 0, 0];
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  const base = blend(parseColor(backgroundColor), getBackground(element.parentElement));
  return blend(parseColor(backgroundImage), base);
};
const getLuminance = (color) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
  const x = color[index] / 255;
  return sum + weight * (x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4);
}, 0.05);
return Math.min(...[...document.body.querySelectorAll("*")]
  .filter((x) => x.checkVisibility() && [...x.childNodes].some((y) => y.data?.trim()))
  .map((x) => getLuminance(parseColor(getComputedStyle(x).color)) / getLuminance(getBackground(x)))
  .map((ratio) => Math.max(ratio, 1 / ratio)));
"""
CHROMIUM_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--lang=en-US"),
)


@pytest.fixture(scope="module")
def chromium(require_executable, tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = require_executable("chromium")
    root_flags = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    profile_flag = f"--user-data-dir={tmp_path_factory.mktemp('browser')}"
    for flag in *CHROMIUM_FLAGS, *root_flags, profile_flag:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(
        options, webdriver.ChromeService(require_executable("chromedriver"))
    ) as driver:
        driver.set_script_timeout(120)
        yield driver


@pytest.fixture(scope="module")
def firefox(require_executable):
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = require_executable("firefox-esr")
    options.add_argument("--headless")
    with webdriver.Firefox(
        options, webdriver.FirefoxService(require_executable("geckodriver"))
    ) as driver:
        driver.set_script_timeout(120)
        yield driver


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def send_emulation_command(chromium):
    yield lambda name, **parameters: chromium.execute_cdp_cmd(f"Emulation.{name}", parameters)
    chromium.execute_cdp_cmd("Emulation.setEmulatedMedia", {})
    chromium.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@pytest.fixture(scope="module")
def fare_model():
    """Synthetic data. field0 is sex and field1 is fare."""
    rows = [
        (sex, fare, "yes" if sex == "female" and fare > 20 else "no")
        for sex in ("male", "male", "female")
        for fare in range(5, 40)
    ]
    return id3desk.train(pd.DataFrame(rows, columns=["sex", "fare", "survived"]), method="cart")


def convert_to_control_values(model, case):
    for feature in model.used_features:
        text = case[feature.name].strip()
        if text.casefold() in map(str.casefold, feature.parse_options.missing_labels):
            yield ""  # the form lists these as "I don't know"
        elif feature.column_type == "category" and text:
            yield str(int(create_category_matcher(feature.categories)(text)))
        else:
            yield text.replace(" ", "T") if feature.column_type == "date" else text


def describe_result(model, node_index):
    if model.is_regression:
        estimate = f"80% prediction interval {model.format_interval(node_index)}"
    else:
        estimate = f"Probability {format_percent(model.probabilities[node_index])}"
    support = f"{estimate}, from {model.format_support(node_index)}."
    return [model.get_prediction_text(node_index), support]


def get_text(browser, element_id):
    return browser.find_element("id", element_id).text


def open_page_with_inputs(browser, path, *texts):
    browser.get(path.as_uri())
    for index, text in enumerate(texts):
        browser.find_element("id", f"field{index}").send_keys(text)


def open_export_case(browser, export_to_file, name):
    model, cases, _, _ = export_cases.build_export_case(name)
    browser.get(export_to_file(model, ".html").as_uri())
    browser.execute_script(PREDICT_CASES_SCRIPT, [list(convert_to_control_values(model, cases[0]))])


def test_form_matches_app_in_chromium(export_case, export_to_file, chromium):
    assert_form_matches_app(export_case, export_to_file, chromium)
    assert chromium.get_log("browser") == []


@pytest.mark.parametrize("export_case", export_cases.SYNTHETIC_DATASETS, indirect=True)
def test_form_matches_app_in_firefox(export_case, export_to_file, firefox):
    assert_form_matches_app(export_case, export_to_file, firefox)


def assert_form_matches_app(export_case, export_to_file, browser):
    browser.get(export_to_file(export_case.model, ".html").as_uri())
    controls = browser.find_elements("css selector", CONTROL_SELECTOR)
    control_types = [control.get_attribute("type") for control in controls]
    cases, expected = [], []
    node_indices = export_cases.find_row_nodes(export_case.model, export_case.rows)
    for case, node_index in zip(export_case.rows, node_indices, strict=True):
        pairs = list(
            zip(convert_to_control_values(export_case.model, case), control_types, strict=True)
        )
        # The control of a date-only column accepts no time of day.
        if not any(control_type == "date" and "T" in text for text, control_type in pairs):
            cases.append(
                [
                    x + "T00:00" * (control_type == "datetime-local" and len(x) == 10)
                    for x, control_type in pairs
                ]
            )
            expected.append(describe_result(export_case.model, node_index))
    assert len(cases) > 0.8 * len(export_case.rows)
    assert browser.execute_script(PREDICT_CASES_SCRIPT, cases) == expected


def test_keyboard_input_gives_prediction_rule_and_path(export_to_file, browser, files_directory):
    model = export_cases.build_export_case("churn").model
    browser.get(export_to_file(model, ".html").as_uri())
    assert get_text(browser, "answer") == ""
    table = read_table(files_directory / "churn_new_cases.csv")
    controls = browser.find_elements("css selector", CONTROL_SELECTOR)
    for row, expected in enumerate(model.predict(table)[:3]):
        browser.find_element("css selector", "button[type=reset]").click()
        for control, feature in zip(controls, model.used_features, strict=True):
            control.send_keys(table.column(feature.name).get_cell_text(row))
        assert get_text(browser, "answer") == expected
        assert get_text(browser, "provisional") == ""
    rule_number = browser.find_element("css selector", "tr.active td").text
    assert get_text(browser, "rule") == f"Rule {rule_number}"
    path_cards = browser.find_elements("css selector", "#path .card")
    assert path_cards[0].text.startswith("All rows")
    assert f"{expected}\nRule {rule_number} " in path_cards[-1].text


@pytest.mark.parametrize(
    ("text", "message", "reason"),
    [
        ("3rd", "“3rd” is not a number", "fare (“3rd”) could not be read, so the tree assumes"),
        (
            "7,925",
            "Read as 7925. Type 7925 to confirm that, or 7.925",
            "fare was read as 7925, which is over 20",
        ),
        (
            "90-",
            "Read as -90. Type -90 to confirm that, or 90",
            "fare was read as -90, which is at most 20",
        ),
        ("900", "Read as 900, which is outside", "fare is 900, which is over 20"),
    ],
)
def test_form_marks_field_and_prediction_for_suspect_number(
    text, message, reason, fare_model, export_to_file, browser
):
    open_page_with_inputs(browser, export_to_file(fare_model, ".html"), "female", text)
    assert browser.find_element("id", "field1").get_attribute("aria-invalid") == "true"
    assert get_text(browser, "message1").startswith(message)
    assert get_text(browser, "provisional") == "Provisional. Check: fare."
    assert reason in get_text(browser, "reasons")


def test_reformatted_number_is_shown_and_prediction_is_final(fare_model, export_to_file, browser):
    open_page_with_inputs(browser, export_to_file(fare_model, ".html"), "female", "$30,5")
    assert browser.find_element("id", "field1").get_attribute("inputmode") == "decimal"
    assert get_text(browser, "message1") == "Read as 30.5."
    assert get_text(browser, "reasons") == "sex is female\nfare is 30.5, which is over 20"
    assert get_text(browser, "provisional") == ""


def test_form_describes_assumed_branch_for_missing_value(fare_model, export_to_file, browser):
    open_page_with_inputs(browser, export_to_file(fare_model, ".html"), "", "30")
    assert get_text(browser, "provisional") == "Provisional. Not known: sex."
    assert get_text(browser, "reasons") == "sex is not known, so the tree assumes that it is male"


def test_unseen_category_is_provisional(fare_model, export_to_file, browser):
    open_page_with_inputs(browser, export_to_file(fare_model, ".html"), "Something", "30")
    assert get_text(browser, "provisional") == "Provisional. Check: sex."
    assert get_text(browser, "reasons").startswith("sex is something else, which has no branch")


@pytest.mark.parametrize(
    ("name", "text", "value_text", "prediction", "is_provisional"),
    [
        ("percentages", "75", "75%", "high", False),
        ("percentages", "75 %", "75%", "high", False),
        ("percentages", "0.75", "0.75%", "low", True),
        ("fractions", "35%", "0.35", "low", False),
    ],
)
def test_percentage_uses_training_scale(
    name, text, value_text, prediction, is_provisional, export_to_file, browser
):
    open_page_with_inputs(
        browser, export_to_file(export_cases.train_single_column_model(name), ".html"), text
    )
    assert get_text(browser, "message0").startswith(f"Read as {value_text}.")
    assert get_text(browser, "answer") == prediction
    assert bool(get_text(browser, "provisional")) == is_provisional


def test_number_parser_matches_app(export_to_file, browser):
    browser.get(export_to_file(export_cases.build_export_case("churn").model, ".html").as_uri())
    script = "return arguments[0].map((text) => parseNumberEntry(arguments[1], text).value)"
    texts = export_cases.NUMBER_TEXTS + export_cases.EXTENDED_NUMBER_TEXTS
    for options in export_cases.NUMBER_OPTIONS:
        field = {
            "decimalMark": options.decimal,
            "missingCodes": options.missing_codes,
            "grammarVersion": options.grammar_version,
            "durationFormat": options.duration_format,
            "percentDivisor": 1,
        }
        expected = export_cases.parse_texts(texts, "number", options)
        assert browser.execute_script(script, texts, field) == expected


def test_diagram_labels_are_legible_and_fit_shows_whole_tree(export_to_file, browser):
    open_export_case(browser, export_to_file, "special_characters")
    assert browser.execute_script("""
      const zoomLevel = parseFloat(document.getElementById("tree").style.scale);
      return [...document.querySelectorAll("#tree .card > :is(b, small)")].every((label) =>
        label.scrollWidth <= label.clientWidth && label.scrollHeight <= label.clientHeight + 1
        && parseFloat(getComputedStyle(label).fontSize) * zoomLevel >= 11)""")
    overflow_script = """const viewport = document.getElementById("viewport");
    return Math.max(
      viewport.scrollWidth - viewport.clientWidth, viewport.scrollHeight - viewport.clientHeight)"""
    assert browser.execute_script(overflow_script) > 0
    browser.find_element("id", "zoom-fit").click()
    assert browser.execute_script(overflow_script) == 0
    browser.find_element("id", "zoom-reset").click()
    browser.find_element("id", "zoom-in").click()
    assert get_text(browser, "zoom-level") == "125%"


def test_phone_layout_has_no_horizontal_scroll_and_shows_prediction(
    export_to_file, chromium, send_emulation_command
):
    send_emulation_command(
        "setDeviceMetricsOverride", width=390, height=400, deviceScaleFactor=1, mobile=True
    )
    open_export_case(chromium, export_to_file, "special_characters")
    assert chromium.execute_script("return document.documentElement.scrollWidth") <= 390
    for element_id in "field0", "answer":
        bounds = chromium.find_element("id", element_id).rect
        assert 0 < bounds["y"] < 400 - bounds["height"]


def test_print_keeps_case(fare_model, export_to_file, chromium, send_emulation_command):
    open_page_with_inputs(chromium, export_to_file(fare_model, ".html"), "female", "30")
    send_emulation_command("setEmulatedMedia", media="print")
    assert chromium.find_element("id", "field1").is_displayed()
    assert get_text(chromium, "answer") == "yes"
    assert "fare is 30" in get_text(chromium, "reasons")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_contrast_meets_wcag_aa(
    scheme, fare_model, export_to_file, chromium, send_emulation_command
):
    send_emulation_command(
        "setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}]
    )
    open_page_with_inputs(chromium, export_to_file(fare_model, ".html"), "female", "3rd")
    assert chromium.execute_script(MIN_CONTRAST_SCRIPT) >= 4.5


def test_page_escapes_user_text(export_to_file, browser):
    model = export_cases.build_export_case("special_characters").model
    browser.get(export_to_file(model, ".html").as_uri())
    assert browser.title == f"Predicting {model.target_name}"
    assert browser.find_element("tag name", "label").text == model.features[0].name
    assert len(browser.find_elements("tag name", "script")) == 1


def test_form_predicts_with_deep_tree(export_to_file, browser):
    browser.get(export_to_file(export_cases.build_export_case("tree_deep").model, ".html").as_uri())
    results = browser.execute_script(PREDICT_CASES_SCRIPT, [["0"], ["751"], ["1498"], ["1499"]])
    assert [prediction for prediction, _ in results] == list("abab")


def test_page_contains_accuracy_and_no_external_resources(export_to_file, files_directory):
    training_result = train_tree(
        encode_dataset(read_table(files_directory / "churn.csv"), "Churn"), Settings(method="cart")
    )
    accuracy = evaluate_model(training_result).accuracy
    page = export_to_file(training_result.model.with_accuracy(accuracy), ".html").read_text(
        encoding="utf-8"
    )
    assert accuracy.headline in page
    assert not re.search(r"https?:|src=|<link|@import|url\(", page)
    assert "has not been measured" in export_to_file(training_result.model, ".html").read_text(
        encoding="utf-8"
    )
