"""The clock time that was meant by a timestamp which Spark or Hive stored in UTC."""

import base64
import datetime
import os
import re
import zoneinfo
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from scorecard_kit.core.errors import ScorecardError

ZONE_VARIABLE = "SCORECARD_KIT_TIME_ZONE"
_ZONE_KEYS = (b"org.apache.spark.timeZone", b"writer.time.zone")
_WRAP = 2**64 // 1000  # in microseconds
_HOUR = np.timedelta64(1, "h")
# Outside these years zone databases disagree, and stand-ins such as 9999-12-31 23:59:59 are common.
_FIRST_YEAR = np.datetime64("1970")
_END_YEAR = np.datetime64("2038")


def int96_columns(file: parquet.ParquetFile) -> set[str]:
    return {column.path for column in file.schema if column.physical_type == "INT96"}


def unwrapped(times: pa.Array) -> pa.Array:
    """Older Arrow wrote an INT96 before 1970 with a negative time of day, which reads as 2**64 nanoseconds later.

    Such a time is centuries from today, and shows the odd microseconds of that amount.
    """
    values = times.to_numpy(zero_copy_only=False)
    is_far = (values < np.datetime64("1677")) | (values >= np.datetime64("2262"))
    wrapped = is_far & (values.view(np.int64) % 1000 == _WRAP % 1000)
    return pa.array(values - wrapped * np.timedelta64(_WRAP, "us")) if wrapped.any() else times


def utc_columns(file: parquet.ParquetFile) -> dict[str, str | None]:
    """The columns whose local times were moved to UTC on writing, each with its zone if that is known."""
    notes = file.metadata.metadata or {}
    from_spark = any(key.startswith(b"org.apache.spark.") for key in notes)
    if not from_spark and file.metadata.created_by.startswith("impala"):
        return {}  # it stores the clock time as it is
    int96 = int96_columns(file)
    recorded = next((_known_zone(notes[key].decode()) for key in _ZONE_KEYS if key in notes), None)
    arrow_zones = {} if from_spark else _arrow_zones(notes)

    zones = {}
    for field in file.schema_arrow:
        if not pa.types.is_timestamp(field.type):
            continue
        if field.name not in int96 and not (from_spark and field.type.tz == "UTC"):
            continue
        arrow_zone = arrow_zones.get(field.name, "UTC")
        if arrow_zone is not None:  # else Arrow was given clock times, and stored them as they were
            zones[field.name] = (_declared_zone() or recorded) if arrow_zone == "UTC" else arrow_zone
    return zones


def zone_of_midnights(chunks: Iterable[pa.Array]) -> str | None:
    """A zone in which every one of these times is midnight: they are then dates, kept as timestamps.

    Zones that fit equally well give the same dates. None means that the times stay in UTC.
    """
    distinct = np.array([], "datetime64[us]")
    for times in chunks:
        distinct = np.union1d(distinct, pc.unique(times.drop_null()).cast(pa.timestamp("us")).to_numpy())
        recent = distinct[(distinct >= _FIRST_YEAR) & (distinct < _END_YEAR)]
        if len(np.unique(_time_of_day(recent))) > 4:
            return None  # real times of day, which the first rows show
    is_recent = (distinct >= _FIRST_YEAR) & (distinct < _END_YEAR)
    evidence = distinct[is_recent] if is_recent.any() else distinct
    if (_time_of_day(evidence) == 0 * _HOUR).all() or (_time_of_day(evidence) == 12 * _HOUR).all():
        return None  # noon is a common way to keep a date safe from zones
    zones = filter(None, map(_known_zone, sorted(zoneinfo.available_timezones())))
    fitting = [zone for zone in zones if _are_midnights(evidence[:1], zone)[0] and _are_midnights(evidence, zone).all()]
    return max(fitting, key=lambda zone: _are_midnights(distinct, zone).sum(), default=None)


def clock_times(times: pa.Array, zone: str) -> pa.Array:
    if re.fullmatch(r"[+-]\d\d:\d\d", zone):  # which older Arrow does not take for a zone
        offset = datetime.datetime.strptime(zone, "%z").utcoffset()
        return pc.add(times.cast(pa.timestamp(times.type.unit)), pa.scalar(offset, pa.duration(times.type.unit)))
    return pc.local_timestamp(times.cast(pa.timestamp(times.type.unit, zone)))


def _are_midnights(times: np.ndarray, zone: str) -> np.ndarray:
    local = clock_times(pa.array(times), zone).to_numpy()
    # 11:00 UTC is midnight of one day in Samoa and of the next in New Zealand. Take the zones where more people live.
    is_likely_zone = (local - times >= -10 * _HOUR) & (local - times <= 13 * _HOUR)
    return np.asarray((_time_of_day(local) == 0 * _HOUR) & is_likely_zone)


def _time_of_day(times: np.ndarray) -> np.ndarray:
    return np.asarray(times - times.astype("datetime64[D]"))


def _arrow_zones(notes: dict[bytes, bytes]) -> dict[str, str | None]:
    """Arrow records each column's zone, but does not restore it to an INT96 column."""
    if b"ARROW:schema" not in notes:
        return {}
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(notes[b"ARROW:schema"])))
    return {field.name: field.type.tz for field in schema if pa.types.is_timestamp(field.type)}


def _declared_zone() -> str | None:
    if not (name := os.environ.get(ZONE_VARIABLE)):
        return None
    if not (zone := _known_zone(name)):
        raise ScorecardError(f"{ZONE_VARIABLE} is {name!r}, which is no time zone. Give one such as 'Europe/Berlin'.")
    return zone


def _known_zone(name: str) -> str | None:
    """The name as Arrow spells it, if it knows the zone."""
    zone = re.sub(r"^(GMT|UTC)(?=[+-]\d\d:\d\d$)", "", name)
    try:
        clock_times(pa.array([datetime.datetime(2000, 1, 1)]), zone)
    except ValueError:
        return None
    return zone
