"""Reads the text of a PDF file."""

import shutil
import subprocess
from unicodedata import normalize

import pytest


def extract_pdf_text(path):
    program = shutil.which("pdftotext") or pytest.skip("pdftotext is not installed")
    text = subprocess.check_output([program, path, "-"]).decode()
    return " ".join(normalize("NFKC", text).split())  # NFKC expands ligatures such as "ff"
