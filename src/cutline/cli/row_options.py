"""Options that several commands share, for folds and mistakes."""

from typing import Annotated

from cutline.cli.options import flag

Fold = Annotated[str | None, flag("COLUMN", "Each row's fold, for the out-of-fold scores of a cross-validation.")]
Repeat = Annotated[str | None, flag("COLUMN", "Each row's repeat, if the cross-validation was repeated.")]
Errors = Annotated[str | None, flag("FILE", "Write the worst mistakes with their rows, as .csv or .parquet.")]
