"""Main window, menus, toolbar and workspace."""
