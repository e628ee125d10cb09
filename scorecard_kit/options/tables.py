"""The tables of a settings file, and the options that each one holds."""

import datetime
from collections.abc import Mapping
from typing import Annotated, Any, TypedDict

from scorecard_kit.binning.constraints import Limits
from scorecard_kit.core.option import Field, Option, fields_of
from scorecard_kit.data.roles import Roles
from scorecard_kit.io.options import ReadingOptions
from scorecard_kit.options.about import AboutOptions
from scorecard_kit.options.develop import ModelOptions

TEST_SHARE = 0.3


class DataOptions(TypedDict, total=False):
    file: str
    test_file: str
    out_of_time_file: str
    stream: Annotated[bool, Option("Read Parquet in passes, and never hold it whole.", opposite="no-stream")]


class SplitOptions(TypedDict, total=False):
    test: Annotated[float, Option("The share held out at random; 0 for none.", default=TEST_SHARE, metavar="SHARE")]
    out_of_time: Annotated[
        str | datetime.date, Option("Hold out the rows from this date on. It needs --date.", metavar="DATE")
    ]
    seed: Annotated[int, Option("The seed of the split, and of any folds.", default=0)]


def model_fields(table: str) -> dict[str, Field]:
    """The options of `develop` that are in this table. Those with no table are at the top of the file."""
    fields = {name: field for name, field in fields_of(ModelOptions).items() if field.option.table == table}
    return fields | fields_of(Limits) if table == "binning" else fields


def _keys(**annotations: Any) -> dict[str, Field]:
    """Keys that only a settings file has."""
    return {name: Field(name, annotation, Option()) for name, annotation in annotations.items()}


MODEL_TABLES = ("binning", "selection", "scorecard", "validation", "strategy", "fairness")
TOP_KEYS = _keys(version=int) | model_fields("")
TABLES = {
    "data": fields_of(DataOptions, ReadingOptions),
    "sample": fields_of(Roles),
    "split": fields_of(SplitOptions),
    "binning": model_fields("binning") | _keys(edits=str),
    "selection": model_fields("selection"),
    "scorecard": model_fields("scorecard") | _keys(out=str),
    "validation": model_fields("validation") | _keys(policy=str | Mapping[str, Any]),
    "strategy": model_fields("strategy"),
    "fairness": model_fields("fairness"),
    "pack": _keys(out=str, word=str, styles=str, template=str) | fields_of(AboutOptions),
}
