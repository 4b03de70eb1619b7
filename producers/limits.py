"""Limits on input, each far above real use. docs/formats.md lists them."""

MAX_ROW_CHARS = 1_000_000
MAX_RECORD_CHARS = 200_000
MAX_PROSE_CHARS = 40_000  # a note or a remark; a spreadsheet's cell holds 32,767
MAX_NAME_CHARS = 200  # an id, an employee, a charge number or a code
MAX_COLUMNS = 2_000
MAX_NESTING = 32
MAX_TITLE_ROWS = 50
MAX_TABLE_ROWS = 1_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000  # unpacked
MAX_WORKBOOK_CELLS = 30_000_000
MAX_PACKING_RATIO = 200  # real workbooks unpack to 5 to 30 times their size
MAX_ENTRY_HOURS = 10_000
MAX_TABLE_HOURS = 1_000_000_000
MAX_MAPPING_BYTES = 100_000
MAX_PAGE_BYTES = 50_000_000
