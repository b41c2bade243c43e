"""The Qt user interface: the main window, pages, dialogs and background tasks."""
