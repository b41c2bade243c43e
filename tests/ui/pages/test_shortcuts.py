from collections import defaultdict

from id3desk.ui.state.page_id import PAGE_TITLES, PageId
from id3desk.ui.widgets.commands import CommandAction

# Commands that neither change the project nor discard typed input.
READ_ONLY_TITLES = {
    *("Copy", "Copy with column names", "Copy the rule", "Copy a picture of the tree"),
    *("Find and replace", "Find in tree", "Left to right", "As an outline"),
    *("Save the list of cases…", "Classify a file…"),
}


def test_shortcut_shared_between_pages_is_never_destructive(driver, files_directory):
    driver.open_file(files_directory / "plain.csv")
    titles_by_key = defaultdict(set)
    for page_id in PageId:
        page = driver.go_to_page(PAGE_TITLES[page_id])
        for command in page.create_commands():
            for key in CommandAction(command, page).shortcuts():
                titles_by_key[key.toString()].add(command.title)
    del titles_by_key[""]
    assert titles_by_key["Ctrl+-"] == {"Zoom out"}
    shared_titles = {
        title for titles in titles_by_key.values() if len(titles) > 1 for title in titles
    }
    assert shared_titles - READ_ONLY_TITLES == set()
