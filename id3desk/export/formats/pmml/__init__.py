"""The tree as PMML 4.4, with derived fields that parse each column as the app does."""
