"""The PDF report: data, method, tree, main rules, evaluation and caveats."""

import sys
from functools import cache
from typing import BinaryIO

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QFont, QGuiApplication, QPageLayout

from id3desk.common.progress import ProgressCallback, ignore_progress, scale_progress
from id3desk.evaluation.predictions import NumericPredictions
from id3desk.evaluation.result import EvaluationResult
from id3desk.export.documents.report import render_report_sections
from id3desk.layout.expansion import ExpansionState
from id3desk.table.core.table import Table
from id3desk.tree.model import TreeModel
from id3desk.ui.printing.paged_document import PagedDocument, open_pdf_document
from id3desk.ui.tree_view.image_export import TreeImage
from id3desk.ui.tree_view.text_renderer import TextRenderer
from id3desk.ui.widgets.evaluation_plots import (
    RESIDUAL_CAPTION,
    create_error_plots,
    create_size_plot,
    get_size_plot_title,
)
from id3desk.ui.widgets.line_chart import PlotPainter
from id3desk.ui.widgets.theme import LIGHT_COLORS

TREE_HEADING_HEIGHT = 58  # pixels at 96 dpi
MAX_NODES_PER_LEVEL, MAX_LEVEL_COUNT = 8, 5  # a larger tree is illegible on one page
MAX_TREE_SCALE = 1.1
CHART_HEADING_HEIGHT, CHART_SPACING = 50, 16


def write_report(
    model: TreeModel,
    file: BinaryIO,
    progress: ProgressCallback = ignore_progress,
    data_name: str = "",
    table: Table | None = None,
    evaluation: EvaluationResult | None = None,
    row_filter: str = "",
) -> None:
    """Write the PDF to `file`.

    `data_name`, `table` and `evaluation` describe the training data, if it is available.
    `row_filter` is the formula that selected the rows of `table`.
    """
    if QGuiApplication.instance() is None:
        _create_windowless_application()
    summary_html, details_html = render_report_sections(
        model, data_name, table, evaluation, row_filter, scale_progress(progress, 0, 0.5)
    )
    with open_pdf_document(file, f"Predicting {model.target_name}") as document:
        document.add_html(summary_html)
        progress(0.6)
        _add_tree_page(document, model)
        progress(0.8)
        document.add_html(details_html)
        if evaluation:
            _add_error_charts_page(document, evaluation)


@cache
def _create_windowless_application() -> QGuiApplication:
    """Qt loads fonts only with an application. The cache prevents its garbage collection."""
    # On Windows the offscreen plugin loads no fonts, and draws every glyph as a black square.
    platform_plugin = "windows" if sys.platform == "win32" else "offscreen"
    return QGuiApplication(["id3desk", "-platform", platform_plugin])


def _add_tree_page(document: PagedDocument, model: TreeModel) -> None:
    rect = document.add_page(QPageLayout.Orientation.Landscape)
    expansion = ExpansionState.fit_to_size(model.tree, MAX_NODES_PER_LEVEL, MAX_LEVEL_COUNT)
    visible_count = len(expansion.visible_nodes)
    caption = "Start at the top and follow the answers. "
    if model.is_regression:
        caption += "Each histogram shows the values of its rows."
    else:
        caption += "Each bar shows the classes of its rows."
    if visible_count < len(model.tree):
        caption += f" These are the main {visible_count:,} of its {len(model.tree):,} nodes."
    document.draw_text(rect, "The tree", TextRenderer(17, is_bold=True), LIGHT_COLORS.accent)
    document.draw_text(rect.adjusted(0, 28, 0, 0), caption, TextRenderer(13), LIGHT_COLORS.text)
    image = TreeImage.from_expansion(model, expansion)
    rect.setTop(TREE_HEADING_HEIGHT)
    rect.setHeight(min(rect.height(), image.size.height() * MAX_TREE_SCALE))
    image.paint(document.painter, rect)


def _add_error_charts_page(document: PagedDocument, evaluation: EvaluationResult) -> None:
    """Add nothing unless `evaluation` is the cross-validation of a regression tree."""
    model, estimate, curve = evaluation.model, evaluation.accuracy, evaluation.size_curve
    if not (isinstance(evaluation.predictions, NumericPredictions) and estimate and curve):
        return
    plots = create_error_plots(model, evaluation.predictions)
    charts = [
        ("Predicted against actual", plots.actual_caption, plots.actual),
        ("Residuals", RESIDUAL_CAPTION, plots.residual),
        (
            get_size_plot_title(model),
            "The dotted line is this tree. Lower is better.",
            create_size_plot(curve, model, estimate.unit_noun),
        ),
    ]
    rect, font, caption_renderer = document.add_page(), QFont(), TextRenderer(11)
    font.setPixelSize(12)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    rect.setHeight(rect.height() / len(charts))
    size = QSizeF(rect.width(), rect.height() - CHART_HEADING_HEIGHT - CHART_SPACING)
    for title, caption, plot in charts:
        document.draw_text(rect, title, TextRenderer(17, is_bold=True), LIGHT_COLORS.accent)
        text = "\n".join(caption_renderer.wrap_text(caption, rect.width(), max_lines=2))
        document.draw_text(rect.adjusted(0, 22, 0, 0), text, caption_renderer, LIGHT_COLORS.text)
        document.painter.save()
        document.painter.translate(0, rect.top() + CHART_HEADING_HEIGHT)
        PlotPainter(plot, size, font, LIGHT_COLORS).paint(document.painter)
        document.painter.restore()
        rect.translate(0, rect.height())
