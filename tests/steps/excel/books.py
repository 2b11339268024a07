"""Makes and reads workbooks with other libraries than those under test."""

import openpyxl
import xlrd
import xlwt

from tests.support.kettle import BATCH_SIZES, fields, run, step, transformation


def book(path, rows=(), **sheets):
    sheets = sheets or {"Sheet1": rows}
    made = openpyxl.Workbook(write_only=True) if path.endswith("xlsx") else xlwt.Workbook()
    for name, lines in sheets.items():
        sheet = made.create_sheet(name) if path.endswith("xlsx") else made.add_sheet(name)
        for number, line in enumerate(lines):
            if path.endswith("xlsx"):
                sheet.append(line)
                continue
            for column, value in enumerate(line):
                if value is not None:
                    shown = "yyyy-mm-dd hh:mm" if hasattr(value, "isoformat") else "General"
                    sheet.write(number, column, value, xlwt.easyxf(num_format_str=shown))
    made.save(path)
    return path


def content(path):
    """For each sheet, its rows."""
    if path.endswith("xlsx"):
        return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(path)}
    sheets = xlrd.open_workbook(path).sheets()
    return {s.name: [[None if v == "" else v for v in s.row_values(n)] for n in range(s.nrows)] for s in sheets}


def reader(path, layout, **settings):
    layout = fields(layout) if isinstance(layout, str) else {"field": layout}
    usual = {"file": {"name": path}, "noempty": True, "spreadsheet_type": "POI", "fields": layout}
    return step("ExcelInput", **usual | settings)


def writer(path, file=None, kind="TypeExitExcelWriterStep", name=None, **settings):
    stem, extension = path.rsplit(".", 1)
    usual = {"name": stem, "extention": extension, "if_file_exists": "new", "if_sheet_exists": "new"}
    return step(kind, name, file=usual | (file or {}), **{"header": True} | settings)


def write(*steps, batch_rows=BATCH_SIZES[1], **options):
    outcome = run(transformation(*steps, **options), batch_rows)
    assert outcome.ok, outcome.errors
