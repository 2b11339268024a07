import openpyxl

from tests.support.kettle import fields, grid, rows, step


def test_blocks_that_are_written_side_by_side_land_among_the_rows_that_were_there(monkeypatch):
    monkeypatch.setattr("pykitchen.core.machine.cores", lambda: 4)
    monkeypatch.setattr("pykitchen.toolkit.excel.writing._CELLS_AT_ONCE", 3)
    book = openpyxl.Workbook()
    kept = {1: "first", 14: "between", 15: "next", 40: "below"}
    for row, note in kept.items():
        book.active.cell(row, 2, note)
    book.save("out.xlsx")
    file = {"name": "out", "extention": "xlsx", "sheetname": "Sheet"}
    file |= {"if_file_exists": "reuse", "if_sheet_exists": "reuse"}
    writer = step("TypeExitExcelWriterStep", file=file, fields=fields("id"))
    rows(grid("id:Integer", range(1, 31)), writer, batch_sizes=[7])
    expected = [(row if row <= 30 else None, kept.get(row)) for row in range(1, 41)]
    assert list(openpyxl.load_workbook("out.xlsx").active.values) == expected
