"""The bars, shown on every page, for an active row filter and for a changed source file."""

from dataclasses import replace

from id3desk.common.formatting import truncate_text
from id3desk.common.quoting import quote_text
from id3desk.ui.controllers.data_source import DataSourceController
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import Banner

MAX_FILTER_LENGTH = 160


class RowFilterBanner(Banner):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.dismiss_button.hide()
        document.project_changed.connect(self._update_message)
        document.tree.model_changed.connect(self._update_message)
        self._update_message()

    def edit_filter(self) -> None:
        from id3desk.ui.dialogs.row_filter import edit_row_filter  # not needed to open a file

        edit_row_filter(self.window(), self._document)

    def _remove_filter(self) -> None:
        assert self._document.project
        self._document.edit_project("use all rows", replace(self._document.project, row_filter=""))

    def _update_message(self) -> None:
        project, trained_project = self._document.project, self._document.tree.trained_project
        if not (project and project.row_filter):
            self.set_message("")
            return
        text = f"Using only rows where {truncate_text(project.row_filter, MAX_FILTER_LENGTH)}"
        # Training has cached the mask, so that it is not evaluated in the UI thread.
        if trained_project and project.has_same_training_inputs(trained_project):
            text += (
                f"  ({len(trained_project.filtered_row_indices):,} of {len(project.table):,} rows)"
            )
        self.set_message(
            text, ("Edit filter…", self.edit_filter), ("Use all rows", self._remove_filter)
        )


class SourceBanner(Banner):
    def __init__(self, document: Document, controller: DataSourceController) -> None:
        super().__init__()
        self._document, self._controller = document, controller
        self._has_changed = False
        controller.file_checked.connect(self._update_message)

    def _update_message(self, has_changed: bool) -> None:
        if has_changed == self._has_changed:
            return  # a dismissed banner stays hidden
        self._has_changed, project = has_changed, self._document.project
        text = ""
        if has_changed and project and project.source:
            text = f"{quote_text(project.source.path.name)} has changed since it was read."
        self.set_message(text, ("Refresh…", self._controller.refresh_table))
