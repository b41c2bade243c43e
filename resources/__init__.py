"""Icons, sample tables, help pages and templates; installed as id3desk.resources."""
