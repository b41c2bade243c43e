"""Announces that the selected target is predicted as a number, and offers ranges instead."""

from id3desk.common.quoting import quote_text
from id3desk.project.project import Project
from id3desk.ui.state.document import Document
from id3desk.ui.widgets.basic import Banner


class RegressionBanner(Banner):
    """Appears when the target changes, so an opened project does not repeat it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._message = _describe_regression(document.project)
        document.project_changed.connect(self._update_message)

    def _update_message(self) -> None:
        message = _describe_regression(self._document.project)
        if message != self._message:
            self._message = message
            self.set_message(message, ("Predict ranges instead…", self._bin_target))

    def _bin_target(self) -> None:
        from id3desk.ui.dialogs.binning import ask_to_bin_target  # not needed to open a file

        project = self._document.project
        assert project and project.target_name
        ask_to_bin_target(self, self._document, project.target_name)


def _describe_regression(project: Project | None) -> str:
    if not (project and project.target_name and project.is_regression):
        return ""
    message = f"The tree predicts {quote_text(project.target_name)} as a number."
    if project.supports_method(project.settings.method):
        return message
    return (
        f"{message} {project.settings.method_title} predicts only classes, so Recommended is used."
    )
