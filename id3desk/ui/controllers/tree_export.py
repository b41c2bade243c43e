"""Saves, copies and prints tree images, worked solutions and worksheets."""

from base64 import b64encode
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMarginsF
from PySide6.QtGui import QGuiApplication, QImage, QPageLayout, QPainter
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QWidget

from id3desk.common.errors import InputError
from id3desk.common.progress import ProgressCallback, scale_progress
from id3desk.common.storage import write_atomically
from id3desk.explanation.math_formatter import MathFormatter
from id3desk.tree.model import TreeModel
from id3desk.tree.settings import METHOD_TITLES, MethodName
from id3desk.ui.dialogs import standard as dialogs
from id3desk.ui.printing.paged_document import PagedDocument, open_pdf_document
from id3desk.ui.state.document import Document
from id3desk.ui.tasks.runner import TaskKey
from id3desk.ui.tree_view.canvas import TreeCanvas
from id3desk.ui.tree_view.image_export import LOGICAL_DPI, TreeImage
from id3desk.ui.widgets.commands import Command, MenuId

Orientation = QPageLayout.Orientation
MAIN_CANVAS_NAME = "tree"  # the QObject name of the canvas on the Tree page
IMAGE_FILE_TYPES = {"PNG picture": [".png"], "SVG drawing": [".svg"], "PDF drawing": [".pdf"]}
HANDOUT_FILE_TYPES = {"PDF": [".pdf"], "Web page": [".html"]}
MAX_HANDOUT_IMAGE_WIDTH, MAX_HANDOUT_IMAGE_HEIGHT = 600, 810  # CSS pixels
MAX_VERTICAL_LEAF_COUNT = 7  # a handout shows a wider tree from left to right


class ExtentChoice(Enum):
    VISIBLE = auto()
    WHOLE = auto()
    CANCEL = auto()


class MethodChoice(Enum):
    RETRAIN = auto()
    KEEP = auto()
    CANCEL = auto()


EXTENT_TITLES = {
    ExtentChoice.VISIBLE: "The part in view",
    ExtentChoice.WHOLE: "The whole tree",
    ExtentChoice.CANCEL: "Cancel",
}


class TreeExportController:
    """A handout is a worked solution or a worksheet. `parent` is the parent of all dialogs."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        self._parent, self._document = parent, document

    def create_export_commands(self) -> list[Command]:
        save_worksheet = partial(self._save_handout, is_worksheet=True)
        return [
            Command("export.image", "Picture of the tree…", self._save_image, starts_group=True),
            Command(
                "export.worked_solution",
                "Worked solution…",
                partial(self._save_handout, is_worksheet=False),
                is_enabled=self._has_current_training_result,
            ),
            Command(
                "export.worksheet",
                "Worksheet with answer key…",
                partial(self._confirm_worksheet_method, save_worksheet),
                is_enabled=self._has_current_training_result,
            ),
        ]

    def create_menu_bar_commands(self) -> list[Command]:
        return [
            self.create_copy_command(),
            Command(
                "tree.print_image",
                "Print the tree…",
                self._print_image,
                shortcut="Ctrl+P",
                menu=MenuId.FILE,
                starts_group=True,
                is_enabled=self._has_model,
            ),
            Command(
                "tree.print_worksheet",
                "Print a worksheet…",
                partial(self._confirm_worksheet_method, self._print_worksheet),
                menu=MenuId.FILE,
                is_enabled=self._has_current_training_result,
            ),
        ]

    def create_copy_command(self) -> Command:
        return Command(
            "tree.copy_image",
            "Copy a picture of the tree",
            self._copy_image,
            shortcut="Ctrl+Shift+C",
            menu=MenuId.EDIT,
            is_enabled=self._has_model,
        )

    def _has_model(self) -> bool:
        return self._document.tree.model is not None

    def _has_current_training_result(self) -> bool:
        return self._document.tree.training_result is not None and not self._document.tree.is_stale

    def _find_visible_canvas(self) -> TreeCanvas | None:
        canvas = self._parent.window().findChild(TreeCanvas, MAIN_CANVAS_NAME)
        return canvas if canvas and canvas.isVisible() else None

    def _ask_image_factory(self) -> Callable[[], TreeImage] | None:
        """Ask for the extent if part of the tree is not visible. Return None on cancel."""
        model, canvas = self._document.tree.model, self._find_visible_canvas()
        assert model
        bits_per_unit = MathFormatter(self._document.entropy_base).bits_per_unit
        is_horizontal = canvas is not None and canvas.is_horizontal
        create_whole_image = partial(TreeImage.from_model, model, is_horizontal, bits_per_unit)
        if canvas is None or (scene := canvas.scene) is None:
            return create_whole_image
        visible_rect = canvas.viewport.visible_rect.adjusted(-2, -2, 2, 2)
        if len(scene.layout) == len(model.tree) and visible_rect.contains(scene.bounds):
            return create_whole_image
        choice = dialogs.ask_choice(self._parent, "What should the picture show?", EXTENT_TITLES)
        return {
            ExtentChoice.WHOLE: create_whole_image,
            ExtentChoice.VISIBLE: partial(TreeImage, scene, visible_rect, bits_per_unit),
        }.get(choice)

    def _save_image(self) -> None:
        create_image = self._ask_image_factory()
        if create_image and (path := self._ask_save_path("Picture", "tree", IMAGE_FILE_TYPES)):
            self._document.save_file(
                path, lambda progress: create_image().save_file(path, progress)
            )

    def _copy_image(self) -> None:
        def set_clipboard_image(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._document.status_message_posted.emit("The picture is on the clipboard.")

        if create_image := self._ask_image_factory():
            self._document.task_runner.start_task(
                TaskKey.COPY_PICTURE,
                "Drawing",
                lambda _: create_image().render_image(),
                on_success=set_clipboard_image,
            )

    def _print_image(self) -> None:
        def send_to_printer(image: TreeImage) -> None:
            is_wide = image.size.width() > image.size.height()
            orientation = Orientation.Landscape if is_wide else Orientation.Portrait
            if printer := self._ask_printer(orientation):
                image.paint_on_device(printer)

        if create_image := self._ask_image_factory():
            self._document.task_runner.start_task(
                TaskKey.PRINT_PICTURE,
                "Drawing",
                lambda _: create_image(),
                on_success=send_to_printer,
            )

    def _confirm_worksheet_method(self, on_confirmed: Callable[[], object]) -> None:
        """Offer to retrain by the highest gain, then call `on_confirmed` unless the user cancels.

        Students select the highest gain, so the answer key of any other tree would not match.
        """
        document, model = self._document, self._document.tree.model
        assert model
        choice = MethodChoice.KEEP
        method: MethodName = "cart" if model.is_regression else "id3"
        title = METHOD_TITLES[method]
        if model.settings.method != method or model.tree.is_overridden.any():
            question = (
                "A worksheet asks for the highest gain at each step, and this tree was not grown "
                f"that way. Grow it by {title} alone first? Undo brings this one back."
            )
            choice_titles = {
                MethodChoice.RETRAIN: f"Use {title}",
                MethodChoice.KEEP: "Keep this tree",
                MethodChoice.CANCEL: "Cancel",
            }
            choice = dialogs.ask_choice(self._parent, question, choice_titles)
        if choice is MethodChoice.RETRAIN:
            document.edit_settings(f"use {title}", method=method, is_manual=False, overrides=())
            document.tree.call_when_ready(lambda _: on_confirmed())
        elif choice is MethodChoice.KEEP:
            on_confirmed()

    def _create_handout_renderer(
        self, *, is_worksheet: bool
    ) -> Callable[[ProgressCallback], str] | None:
        """Return a task function that returns HTML, or report an oversized tree and return None."""
        # Deferred: the Tree page imports this module, and the template engine is slow to import.
        from id3desk.export.documents.worked_solution import (
            render_worked_solution,
            validate_tree_size,
        )

        document, log_base = self._document, self._document.entropy_base
        result, project = document.tree.training_result, document.tree.trained_project
        assert result and project
        try:
            validate_tree_size(result)
        except InputError as error:
            dialogs.show_message(self._parent, str(error))
            return None
        has_file = document.path or document.source_path
        title = document.name if has_file else f"Predicting {project.target_name}"

        def render_html(progress: ProgressCallback) -> str:
            image = _encode_inline_image(result.model, log_base)
            return render_worked_solution(
                result, project.table, title, image, log_base, is_worksheet, progress
            )

        return render_html

    def _save_handout(self, *, is_worksheet: bool) -> None:
        render_html = self._create_handout_renderer(is_worksheet=is_worksheet)
        if render_html is None:
            return
        title = "Worksheet" if is_worksheet else "Worked solution"
        path = self._ask_save_path(title, title.lower(), HANDOUT_FILE_TYPES)
        if path is None:
            return

        def write_handout(progress: ProgressCallback) -> None:
            html = render_html(scale_progress(progress, 0, 0.6))
            with write_atomically(path) as file:
                if path.suffix.lower() == ".pdf":
                    with open_pdf_document(file, title) as pdf_document:
                        pdf_document.add_html(html)
                else:
                    file.write(html.encode())

        self._document.save_file(path, write_handout)

    def _print_worksheet(self) -> None:
        def send_to_printer(html: str) -> None:
            if printer := self._ask_printer(Orientation.Portrait):
                with QPainter(printer) as painter:
                    PagedDocument(printer, painter).add_html(html)

        if render_html := self._create_handout_renderer(is_worksheet=True):
            self._document.task_runner.start_task(
                TaskKey.PRINT_WORKSHEET,
                "Writing the worksheet",
                render_html,
                on_success=send_to_printer,
            )

    def _ask_save_path(
        self, title: str, name_suffix: str, file_types: dialogs.FileTypes
    ) -> Path | None:
        default_name = f"{self._document.name} {name_suffix}"
        return dialogs.ask_save_path(self._parent, title, default_name, file_types)

    def _ask_printer(self, orientation: Orientation) -> QPrinter | None:
        printer = QPrinter()
        printer.setResolution(LOGICAL_DPI)
        printer.setPageOrientation(orientation)
        printer.setPageMargins(QMarginsF(15, 15, 15, 15), QPageLayout.Unit.Millimeter)
        printer.setDocName(self._document.name)
        with dialogs.manage_dialog(QPrintDialog(printer, self._parent)) as dialog:
            return printer if dialog.exec() else None


def _encode_inline_image(model: TreeModel, log_base: int) -> tuple[str, int]:
    """Return the tree as a PNG data URL, and the width in CSS pixels at which it fits a page."""
    is_horizontal = model.leaf_count > MAX_VERTICAL_LEAF_COUNT
    image = TreeImage.from_model(model, is_horizontal, MathFormatter(log_base).bits_per_unit)
    width, height = image.size.width(), image.size.height()
    display_width = min(width, MAX_HANDOUT_IMAGE_WIDTH, MAX_HANDOUT_IMAGE_HEIGHT * width / height)
    return f"data:image/png;base64,{b64encode(image.encode_png()).decode()}", int(display_width)
