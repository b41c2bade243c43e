import locale

import pytest


@pytest.mark.parametrize(
    ("system_encoding", "language", "encoding", "text"),
    [
        ("UTF-8", "en_GB", "cp1252", "caffè"),
        ("cp1252", "", "cp1252", "Tromsø"),
        ("cp1250", "", "cp1250", "Łukasz"),
        ("cp1252", "", "cp1250", "Łódź i Gdańsk, mężczyzna"),
        ("UTF-8", "tr_TR", "cp1254", "İstanbul, Muğla ve Diyarbakır"),
        ("cp1252", "", "cp1251", "Москва и Новосибирск"),
    ],
)
def test_read_table_narrows_encodings_by_system(
    read_content, monkeypatch, system_encoding, language, encoding, text
):
    monkeypatch.setattr(locale, "getencoding", lambda: system_encoding)
    monkeypatch.setenv("LC_ALL", language or "C")
    assert read_content(f"Item;Ok\n{text};yes\n".encode(encoding)).frame["Item"][0] == text
