"""A workbook's formulas that no spreadsheet has computed, as after xlsxwriter or openpyxl."""

import re
import zipfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

# A cell's attributes, its formula, and the value that is stored for it, if any.
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\s([^<>]*)>\s*<(?:\w+:)?f\b[^<>]*?(?:/>|>[^<]*<[^<>]*>)"
    rb"\s*(?:<(?:\w+:)?v(?:\s[^<>]*)?>([^<]*))?"
)
_PLACE = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d+)""")
_TEXT = re.compile(rb"""\bt\s*=\s*["'](str|inlineStr)""")


def uncomputed(workbook: Path, sheet: str) -> list[tuple[bytes, int]]:
    """The column's letters and the row's number of each such cell.

    It has no value, or else its writer stored 0 for the whole column and asked for recomputing.
    """
    with zipfile.ZipFile(workbook) as archive:
        book = ElementTree.fromstring(_read(archive, "workbook.xml"))
        cells = _read(archive, _part(archive, book, sheet))
    if b"<f" not in cells and b":f" not in cells:
        return []
    stale = book.find("{*}calcPr[@fullCalcOnLoad]")
    recompute = stale is not None and stale.get("fullCalcOnLoad") in ("1", "true")
    empty, zeros, computed = [], defaultdict(list), set()
    for attributes, value in _FORMULA.findall(cells):
        if place := _PLACE.search(attributes):
            column, row = place[1], int(place[2])
            if not value and not _TEXT.search(attributes):
                empty.append((column, row))
            elif value == b"0" and recompute:
                zeros[column].append((column, row))
            else:
                computed.add(column)
    return empty + [cell for column in zeros.keys() - computed for cell in zeros[column]]


def _part(archive: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str:
    """The name of the sheet's file in the archive."""
    entry = next(entry for entry in book.iterfind("{*}sheets/*") if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(_read(archive, "_rels/workbook.xml.rels"))
    return next(found.attrib["Target"] for found in links if found.get("Id") == link)


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Writers differ in the letter case and the slashes of these names."""
    parts = {part.lower().replace("\\", "/"): part for part in archive.namelist()}
    return archive.read(parts["xl/" + name.lower().removeprefix("/").removeprefix("xl/")])
