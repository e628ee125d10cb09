"""A card in the forms that production runs."""

from scorecard_kit.export.applicants import applicants
from scorecard_kit.export.pmml_document import pmml
from scorecard_kit.export.spark_columns import score_spark
from scorecard_kit.export.sql_query import DIALECTS, sql

__all__ = ["DIALECTS", "applicants", "pmml", "score_spark", "sql"]
