"""Small files as users keep them, and the three ways of reading one."""

import io
import zipfile

from openpyxl import Workbook

HEADER = ["Charge per delay (kg)", "Distance (m)", "PPV (mm/s)"]
PLACES = [
    "Charge per delay (kg)",
    "PPV (mm/s)",
    "Blast longitude",
    "Blast latitude",
    "Station longitude",
    "Station latitude",
]
ROWS = [[50.5, 300, 2.5], [62, 150.25, 9.75], [40, 420, 1.25], [75, 220, 6.5]]


def text(header=HEADER, rows=ROWS, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in [header, *rows])


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def written(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
