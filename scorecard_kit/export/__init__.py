"""A card in the forms that production runs."""

from scorecard_kit.export.dialect import SqlDialect
from scorecard_kit.export.engines import DIALECTS
from scorecard_kit.export.pmml_document import pmml
from scorecard_kit.export.sas_step import sas
from scorecard_kit.export.self_checks import applicants, self_check
from scorecard_kit.export.spark_columns import score_spark
from scorecard_kit.export.sql_query import sql

__all__ = ["DIALECTS", "SqlDialect", "applicants", "pmml", "sas", "score_spark", "self_check", "sql"]
