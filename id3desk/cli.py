"""The command line. Imports are local to each command, so that the window starts without NumPy."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from id3desk import InputError, __version__
from id3desk.common.formatting import format_count
from id3desk.common.progress import ProgressCallback

if TYPE_CHECKING:
    from id3desk.table.core.table import Table
    from id3desk.training.trainer import TrainingResult
    from id3desk.tree.model import TreeModel

EXIT_SUCCESS = 0
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130

READ_OPTION_NAMES = ("sheet", "header_row", "delimiter", "encoding", "decimal", "day_first")
SETTING_NAMES = (
    "method",
    "max_depth",
    "min_leaf_rows",
    "max_leaves",
    "detail",
    "blanks",
    "group",
    "task",
    "weights",
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, or open the window if `arguments` names none. Returns the exit status."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    if not arguments or (len(arguments) == 1 and _is_path_argument(arguments[0])):
        from id3desk.ui.application import run_application

        return run_application(arguments[0] if arguments else None)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = _build_parser().parse_args(arguments)
    try:
        if "output" in options:
            _validate_output_path(options)
        COMMANDS[options.command](options)
        print(end="", flush=True)  # raises a pending write error here rather than at exit
    except InputError as error:
        print(error, file=sys.stderr)
        return EXIT_ERROR
    except BrokenPipeError:  # the consumer, such as `head`, closed the pipe
        sys.stdout = None
    except OSError as error:  # such as standard output redirected to a full disk
        sys.stdout = None
        print(f"The output could not be written: {error.strerror or error}.", file=sys.stderr)
        return EXIT_ERROR
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    return EXIT_SUCCESS


def _is_path_argument(argument: str) -> bool:
    return argument not in COMMANDS and not argument.startswith("-")


def _run_show(options: argparse.Namespace) -> None:
    from id3desk.table.io.writers.delimited import write_parsed_csv

    write_parsed_csv(_read_table(options.file, options), sys.stdout)


def _run_train(options: argparse.Namespace) -> None:
    from id3desk.evaluation.result import evaluate_model
    from id3desk.tree.io.serialization import save_model

    training = _train_tree(_read_training_table(options), options)
    model = training.model
    if not options.no_accuracy:
        model = model.with_accuracy(evaluate_model(training).accuracy)
    _validate_output_path(options)  # another program may have created it during training
    save_model(model, options.output)
    size_text = format_count(model.leaf_count, "leaf", "leaves")
    print(f"Saved a tree of {size_text} that predicts “{model.target_name}”.", file=sys.stderr)
    if model.accuracy:
        print(f"{model.accuracy.headline}.", *model.accuracy.caveats, sep="\n", file=sys.stderr)


def _run_evaluate(options: argparse.Namespace) -> None:
    from id3desk.evaluation.result import compare_methods, evaluate_model, evaluate_on_test_set
    from id3desk.evaluation.text_report import format_text_report

    table = _read_training_table(options)
    training = _train_tree(table, options)
    if options.test:
        evaluation = evaluate_on_test_set(training, table, _read_table(options.test, options))
    else:
        evaluation = evaluate_model(training)
    comparison = compare_methods(training, evaluation) if options.compare else ()
    print(format_text_report(evaluation, comparison))


def _run_classify(options: argparse.Namespace) -> None:
    from id3desk.prediction.batch import predict_table
    from id3desk.table.io.writing import write_table
    from id3desk.tree.io.serialization import load_model

    result = predict_table(load_model(options.model), _read_table(options.file, options))
    write_table(result.table, options.output)
    for line in result.summary_lines:
        print(line, file=sys.stderr)


def _run_export(options: argparse.Namespace) -> None:
    from id3desk.export.registry import export_model
    from id3desk.tree.io.serialization import load_model

    export_model(
        load_model(options.model),
        options.output,
        dialect=options.dialect,
        table=options.table,
        write_pdf=_write_pdf,
    )


def _write_pdf(model: TreeModel, file: BinaryIO, progress: ProgressCallback) -> None:
    from id3desk.ui.printing.report import write_report  # the only export that needs Qt

    write_report(model, file, progress)


COMMANDS = {
    "show": _run_show,
    "train": _run_train,
    "evaluate": _run_evaluate,
    "classify": _run_classify,
    "export": _run_export,
}


def _read_table(path: str, options: argparse.Namespace) -> Table:
    from id3desk.table.io.reading import read_table

    table = read_table(path, **_select_options(options, READ_OPTION_NAMES))
    for note in table.notes:
        print(note, file=sys.stderr)
    return table


def _read_training_table(options: argparse.Namespace) -> Table:
    table = _read_table(options.file, options)
    for name, formula in options.computed_columns:
        table = table.add_computed_column(name, formula)
    return table


def _train_tree(table: Table, options: argparse.Namespace) -> TrainingResult:
    from id3desk.api.functions import describe_guessed_target, train_from_options

    settings = _select_options(options, SETTING_NAMES)
    training = train_from_options(table, options.target, costs=dict(options.costs), **settings)
    if options.target is None:
        print(describe_guessed_target(training, "--target"), file=sys.stderr)
    return training


def _select_options(options: argparse.Namespace, names: Sequence[str]) -> dict[str, Any]:
    """Return the options among `names` that were given on the command line."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _validate_output_path(options: argparse.Namespace) -> None:
    """Raise InputError if replacing the output would destroy an input or a foreign file."""
    from id3desk.common.overwrite import check_replaceable

    output = Path(options.output)
    for source in getattr(options, "file", None), getattr(options, "model", None):
        if source and output.exists() and Path(source).exists() and output.samefile(source):
            raise InputError(f"“{output}” is also an input. Give the output another name.")
    if options.force:
        return
    if options.command == "export":
        from id3desk.export.registry import get_export_format

        check_replaceable(output, get_export_format(output, write_pdf=_write_pdf).extension)
    else:
        check_replaceable(output, "model" if options.command == "train" else "results")


def _parse_cost(text: str) -> tuple[str, float]:
    """Parse CLASS=N. The class label may itself contain '='."""
    label, _, cost = text.rpartition("=")
    try:
        return label, float(cost)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected CLASS=N, such as Yes=3; got {text!r}") from None


def _parse_computed_column(text: str) -> tuple[str, str]:
    """Parse NAME=FORMULA. The formula may itself contain '='."""
    name, _, formula = map(str.strip, text.partition("="))
    if not name or not formula:
        raise argparse.ArgumentTypeError(
            f"expected NAME=FORMULA, such as Area=[Width]*[Depth]; got {text!r}"
        )
    return name, formula


def _parse_delimiter(text: str) -> str:
    return "\t" if text == "tab" else text


def _build_read_options_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add_option = parser.add_argument_group("reading the table (guessed if left out)").add_argument
    add_option("--sheet", help="the sheet of a workbook")
    add_option("--header-row", type=int, metavar="N", help="the row with the names; 0 for none")
    add_option("--delimiter", type=_parse_delimiter, help="one sign, or tab")
    add_option("--encoding", help="such as utf-8 or cp1252")
    add_option("--decimal", choices=".,", help="the decimal mark")
    add_option("--day-first", action=argparse.BooleanOptionalAction, help="04/03/2024 is in March")
    return parser


def _build_settings_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add_option = parser.add_argument_group("growing the tree").add_argument
    add_option("--target", metavar="COLUMN", help="the column to predict")
    add_option(
        "--task",
        choices=("classification", "regression"),
        help="default: regression for numbers with more than 10 different values",
    )
    add_option("--weights", metavar="COLUMN", help="the column of row weights")
    add_option(
        "--group", metavar="COLUMN", help="the column naming a person or unit with several rows"
    )
    add_option(
        "--no-group", dest="group", action="store_const", const=False, help="do not group rows"
    )
    add_option(
        "--computed-column",
        dest="computed_columns",
        type=_parse_computed_column,
        action="append",
        default=[],
        metavar="NAME=FORMULA",
        help="add a column, such as Area=[Width]*[Depth]",
    )
    add_option("--method", help="recommended, id3, c45 or cart")
    add_option("--max-depth", type=int, metavar="N", help="the most questions in a row")
    add_option("--min-leaf-rows", type=int, metavar="N", help="the fewest rows in a leaf")
    add_option("--max-leaves", type=int, metavar="N", help="this size instead of automatic pruning")
    add_option("--detail", type=int, metavar="N", help="-3 (simpler) to 3 (more detailed)")
    add_option("--blanks", help="learn (their branch) or common (count as the most common value)")
    add_option(
        "--cost",
        dest="costs",
        type=_parse_cost,
        action="append",
        default=[],
        metavar="CLASS=N",
        help="missing this class is N times worse",
    )
    return parser


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="id3desk",
        description="With no command, opens the window: id3desk [table, project or model]",
    )
    parser.add_argument("--version", action="version", version=f"ID3 Desk {__version__}")
    read_parents = [_build_read_options_parser()]
    train_parents = [_build_settings_parser(), *read_parents]
    add_command = parser.add_subparsers(dest="command", required=True).add_parser
    show = add_command("show", parents=read_parents, help="print the table as read, as CSV")
    train = add_command("train", parents=train_parents, help="grow a tree and save it as JSON")
    evaluate = add_command("evaluate", parents=train_parents, help="say how good the tree is")
    classify = add_command("classify", parents=read_parents, help="predict for a file of cases")
    export = add_command("export", help="write a model as rules, SQL, a web page and more")
    for command in classify, export:
        command.add_argument("model", help="a model saved as JSON")
    for command in show, train, evaluate, classify:
        command.add_argument("file", help="a table")
    for command, output_help in (
        (train, "the model file"),
        (classify, "a .csv or .xlsx file"),
        (export, "its ending picks the format: .txt .sql .py .xlsx .html .pdf .dot .pmml .json"),
    ):
        command.add_argument("-o", "--output", required=True, help=output_help)
        command.add_argument(
            "--force", action="store_true", help="replace a file that ID3 Desk did not write"
        )
    export.add_argument(
        "--dialect",
        help="for .sql: sqlite, postgres, mysql, sqlserver, duckdb, spark, bigquery or snowflake",
    )
    export.add_argument("--table", help="for .sql: the table or view to read (default: cases)")
    train.add_argument("--no-accuracy", action="store_true", help="skip measuring the accuracy")
    evaluate.add_argument("--test", metavar="FILE", help="judge on this table instead of folds")
    evaluate.add_argument("--compare", action="store_true", help="also judge the other methods")
    return parser
