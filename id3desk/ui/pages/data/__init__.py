"""The Data page: a spreadsheet-style table editor with its commands and the data check."""
