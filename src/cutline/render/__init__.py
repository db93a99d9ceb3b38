"""The model of a report, and a writer for each medium. None of them knows a class of result."""
