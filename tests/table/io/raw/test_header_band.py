"""Headers of several rows. All data is made up."""

import pytest

from tests.support.table_cells import get_row_texts

MEASUREMENTS = ["A,70,60,68,61,yes", "B,71,62,69,62,no", "A,72,64,70,63,no", "B,73,66,71,64,yes"]
GROUPED_NAMES = ["Arm", "Pre - Mass", "Pre - Pulse", "Post - Mass", "Post - Pulse", "Ok"]
ANSWERS = ["23,1,yes", "35,2,no", "41,5,no", "52,3,yes"]
QUESTIONS = "How old are you?,How many trips a week?,Would you renew?"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{index}""}}"' for index in range(3))


def get_labels(table):
    return [column.label for column in table.columns]


@pytest.mark.parametrize("title_lines", [[], ["Trial results"], ["Trial results", ""]])
@pytest.mark.parametrize(
    "header_lines",
    [
        ["Arm,Pre,,Post,,Ok", ",Mass,Pulse,Mass,Pulse,"],
        [",Pre,,Post,,", "Arm,Mass,Pulse,Mass,Pulse,Ok"],
        ["Arm,Pre,Pre,Post,Post,Ok", "Arm,Mass,Pulse,Mass,Pulse,Ok"],
        ["Arm,Pre,,Post,,Ok", ",Mass,Pulse,Mass,Pulse,", ",kg,bpm,kg,bpm,"],
    ],
)
def test_read_table_joins_group_and_measure_names(read_sheet, title_lines, header_lines):
    table = read_sheet(*title_lines, *header_lines, *MEASUREMENTS)
    assert (table.names, len(table)) == (GROUPED_NAMES, 4)


def test_read_table_joins_years_under_group_names(read_sheet):
    table = read_sheet("Arm,Sales,,Cost,,Ok", ",2020,2021,2020,2021,", *MEASUREMENTS)
    assert table.names[1:4] == ["Sales - 2020", "Sales - 2021", "Cost - 2020"]


def test_read_table_joins_three_header_rows(read_sheet):
    header_lines = ["Id,Left,,,,Right,,,", ",Pre,,Post,,Pre,,Post,", ",x,y,x,y,x,y,x,y"]
    table = read_sheet(*header_lines, *(f"r{index}" + f",{index}" * 8 for index in range(6)))
    assert (table.names[-1], len(table)) == ("Right - Post - y", 6)


@pytest.mark.parametrize("options", [{}, {"header_row": 1}])
@pytest.mark.parametrize("metadata_lines", [[], [IMPORT_IDS]])
def test_read_table_converts_question_texts_to_labels(read_sheet, metadata_lines, options):
    table = read_sheet("Age,Q1,Q2", QUESTIONS, *metadata_lines, *ANSWERS, **options)
    assert (table.names, len(table)) == (["Age", "Q1", "Q2"], 4)
    assert get_labels(table) == QUESTIONS.split(",")


def test_read_table_reads_qualtrics_export_with_one_case(read_sheet):
    table = read_sheet("Age,Q1,Q2", QUESTIONS, IMPORT_IDS, ANSWERS[0])
    assert get_row_texts(table) == [["23", "1", "yes"]]


def test_read_table_takes_names_from_codes_under_questions(read_sheet):
    table = read_sheet(QUESTIONS, "age,trips,renew", *ANSWERS)
    assert (table.names, get_labels(table)) == (["age", "trips", "renew"], QUESTIONS.split(","))


def test_read_table_detects_question_texts_over_categories(read_sheet):
    table = read_sheet("Q1,Q2", "Do you cycle?,Do you own a car?", *["yes,no", "no,no"] * 2)
    assert len(table) == 4


def test_keep_footer_and_header_row_disable_band_detection(read_sheet):
    assert len(read_sheet("Age,Q1,Q2", QUESTIONS, *ANSWERS, header_row=1, keep_footer=True)) == 5


@pytest.mark.parametrize("unit_line", ["years,km,", "(years),[km],-", "years,km,yes/no"])
def test_read_table_appends_units_to_labels(read_sheet, unit_line):
    table = read_sheet("Age,Trip,Ok", unit_line, *ANSWERS)
    assert (table.names, len(table)) == (["Age", "Trip", "Ok"], 4)
    assert get_labels(table)[:2] == ["Age (years)", "Trip (km)"]


@pytest.mark.parametrize("ticks", [("Phone", "Tablet"), ("1", "2")])
@pytest.mark.parametrize(
    "header_lines",
    [
        ["Age,Which devices?,,Renew?", "Open-Ended Response,Phone,Tablet,Response"],
        ["Age,Q1_1,Q1_2,Q2", "Your age,Which devices? - Phone,Which devices? - Tablet,Renew?"],
    ],
)
def test_read_table_recodes_tick_boxes(read_sheet, header_lines, ticks):
    phone, tablet = ticks
    rows = [f"23,{phone},,yes", f"35,,{tablet},no", f"41,{phone},{tablet},no", "52,,,yes"]
    table = read_sheet(*header_lines, *rows)
    assert "Which devices? - Tablet" in (table.names[2], table.columns[2].label)
    assert [row[1:3] for row in get_row_texts(table)] == [
        ["Yes", "No"],
        ["No", "Yes"],
        ["Yes", "Yes"],
        ["No", "No"],
    ]


@pytest.mark.parametrize(
    "first_case",
    ["unknown,,maybe", "forty,,yes", "refused,refused,maybe", ",,maybe", "<5,<1,maybe"],
)
def test_read_table_keeps_irregular_first_case(read_sheet, first_case):
    assert len(read_sheet("Age,Trips,Ok", first_case, *ANSWERS)) == 5


def test_read_table_keeps_first_case_under_unnamed_column(read_sheet):
    assert len(read_sheet("Name,,Town", "Ann,Lee,Bath", "Bo,Ray,York", "Cy,Fox,Hull")) == 3
