"""Reading a table of loans from a file."""

import csv
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from scorecard_kit.core.errors import ScorecardError, listing
from scorecard_kit.core.storage import FilePath
from scorecard_kit.core.values import TRUTH_WORDS, distinct_texts, level_text, parse_numbers
from scorecard_kit.data.kinds import spelled_as_codes


def read_table(path: FilePath, *, sheet: str | None = None, encoding: str = "utf-8") -> pd.DataFrame:
    """Read a CSV (also gzipped), xlsx or Parquet file whose first row names the columns.

    A column becomes numbers only if every value is a number or a word for missing, and none is a code such as
    "01". Anything else stays text as it was written, so the country "NA" is not lost.
    """
    file = Path(path).expanduser()
    name, ending = repr(str(path)), file.name.lower().removesuffix(".gz").rpartition(".")[2]
    if not file.exists():
        raise ScorecardError(f"There is no file {name}. Check the path.")
    if ending not in ("csv", "txt", "xlsx", "xlsm", "parquet", "pq"):
        raise ScorecardError(f"Cannot read {name}: the ending .{ending} is not known. Save it as CSV, xlsx or Parquet.")
    try:
        if ending in ("parquet", "pq"):
            return pd.read_parquet(file)
        cells = _read_sheet(file, sheet) if ending in ("xlsx", "xlsm") else _read_csv(file, encoding)
    except ScorecardError:
        raise
    except UnicodeError as error:
        raise ScorecardError(
            f"{name} is not {encoding} text. Give its encoding, as in encoding='cp1252', or save it as UTF-8."
        ) from error
    except (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile, pd.errors.ParserWarning) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise ScorecardError(f"Cannot read {name}: {cause}. Check that it is one whole table.") from error
    return _table_from_cells(cells, name)


def read_cells(path: FilePath, sheet: str | None = None) -> pd.DataFrame:
    """A small file as a grid, with no header and no types."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise ScorecardError(f"There is no file {str(path)!r}. Check the path.")
    if file.suffix.lower().startswith(".xls"):
        return _read_sheet(file, sheet)
    return pd.DataFrame(
        list(
            csv.reader(
                file.read_text("utf-8-sig").splitlines(),
                delimiter=";" if ";" in file.read_text("utf-8-sig").partition("\n")[0] else ",",
            )
        )
        or [[""]]
    )


def _read_csv(file: Path, encoding: str) -> pd.DataFrame:
    with warnings.catch_warnings():
        # pandas warns, and drops the excess, where a row has more values than the header has names.
        warnings.simplefilter("error", pd.errors.ParserWarning)
        options = {"dtype": str, "keep_default_na": False, "na_values": [""], "encoding": encoding, "index_col": False}
        header = pd.read_csv(file, header=None, nrows=1, **options)
        body = pd.read_csv(file, header=0, names=header.columns, **options)
    return pd.concat([header, body], ignore_index=True)


def _read_sheet(file: Path, sheet: str | None) -> pd.DataFrame:
    with pd.ExcelFile(file, engine="openpyxl") as book:
        if sheet is None:
            filled = [name for name in book.sheet_names if not pd.read_excel(book, name, header=None, nrows=50).empty]
            if len(filled) > 1:
                raise ScorecardError(f"{file.name!r} has data on the sheets {listing(filled)}. Name one with sheet=.")
            sheet = (filled or book.sheet_names)[0]
        elif sheet not in book.sheet_names:
            raise ScorecardError(f"{file.name!r} has no sheet {sheet!r}. Choose from {listing(book.sheet_names)}.")
        return pd.read_excel(book, sheet, header=None, dtype=object, keep_default_na=False, na_values=[""])


def _table_from_cells(cells: pd.DataFrame, name: str) -> pd.DataFrame:
    cells = cells.dropna(how="all").dropna(how="all", axis="columns")
    if len(cells) < 2:
        raise ScorecardError(f"{name} has no rows of data. Give a table with a header row and the loans below it.")
    names = pd.Index([level_text(cell) or f"Unnamed: {place}" for place, cell in enumerate(cells.iloc[0])])
    if names.has_duplicates:
        raise ScorecardError(f"{name} has several columns named {names[names.duplicated()][0]!r}. Rename all but one.")
    body = cells.iloc[1:].reset_index(drop=True).set_axis(names, axis="columns")
    return pd.DataFrame({column: _typed(body[column]) for column in names})


def _typed(column: pd.Series) -> pd.Series:
    if pd.api.types.infer_dtype(column) in ("datetime", "date"):
        return pd.to_datetime(column)
    positions, texts = distinct_texts(column)
    numbers, unreadable = parse_numbers(texts)
    only_words = np.isnan(numbers).all() and any(texts)
    if unreadable.any() or only_words or spelled_as_codes(texts):
        return pd.Series(np.array([text or None for text in texts], dtype=object)[positions])
    values = numbers[positions]
    if not np.isnan(values).any() and all(text.lower() in TRUTH_WORDS for text in texts if text):
        return pd.Series(values.astype(bool))
    whole = (np.abs(values) < 2**53).all() and (values == np.round(values)).all()
    return pd.Series(values.astype(np.int64) if whole else values)
