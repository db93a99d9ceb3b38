"""Sizes past which a file is refused. Each is far above real use."""

MOST_COLUMNS = 100_000
MOST_LABELS = 100_000  # distinct spellings in the label columns of one call
LONGEST_LINE = 64 * 2**20  # characters
LARGEST_WORKBOOK = 2**30  # bytes, unpacked
LARGEST_JSON = 2**28  # characters of one document, which takes some ten times that in memory
MOST_SHEET_CELLS = 100_000_000  # in the rectangle from A1 to the last filled row and column
MOST_SPARSE_CELLS = 2_000_000  # the same, where nearly all are empty
HEAD_ROWS = 500  # the header is among these, and they are the sample for every guess
