"""Short ways to save a table and to read it back."""

from pathlib import Path

import xlsxwriter

from cutline.sources.files import Form, open_table

ROLES = {"label": "label", "score": "number"}


def save(content, name="t.csv", encoding="utf-8"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return name


def save_workbook(sheets, name="t.xlsx", first_column=0):
    with xlsxwriter.Workbook(name, {"strings_to_formulas": False}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, first_column, row)
    return name


def read(path, roles=ROLES, **form):
    return open_table(path, list(roles), Form(**form)).read(roles)


def lists(columns):
    return {key: column.values.to_list() for key, column in columns.items()}


def column(cells, role, separator="\t", **form):
    """These cells, saved as one column of a text file and read back."""
    text = f"row{separator}x\n" + "".join(f"r{row}{separator}{cell}\n" for row, cell in enumerate(cells))
    return read(save(text), {"x": role}, **form)["x"].values
