import os
import sys
from pathlib import Path

import pytest

# The tests run in parallel, so each process keeps to one thread. This must precede NumPy's import.
for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        on_spark = any(group.args == ("spark",) for group in item.iter_markers("xdist_group"))
        if on_spark or {"postgres", "mysql", "spark"} & set(item.fixturenames):
            item.add_marker(pytest.mark.engine)


def pytest_sessionfinish():
    """JPMML's Java process would outlive the tests."""
    jpmml = sys.modules.get("jpmml_evaluator.py4j")
    if jpmml and jpmml.Py4JBackend.gateway:
        jpmml.Py4JBackend.destroyGateway()


@pytest.fixture(scope="session")
def hmeq():
    from helpers import read_shared

    return read_shared("data/hmeq.csv")


@pytest.fixture(scope="session")
def hmeq_complete(hmeq):
    """The 3,445 rows of the published study."""
    rows = hmeq.drop(columns="JOB").dropna()
    return rows.assign(REASON=(rows["REASON"] == "HomeImp").astype(int))


@pytest.fixture(scope="session")
def loans():
    """Development, test and out-of-time samples of simulated loans."""
    import scorecard_kit as sk

    earlier, out_of_time = sk.simulated_sample(8000, seed=1).split_by_date("2024-07-01")
    return (*earlier.split(0.3, seed=1), out_of_time)


@pytest.fixture(scope="session")
def developed(loans):
    import scorecard_kit as sk

    return sk.develop(*loans, segment="channel", existing_score="old_score")


@pytest.fixture(scope="session")
def stored_sample():
    """The loans from which the stored files of earlier releases were made."""
    import scorecard_kit as sk

    return sk.Sample(sk.read_table(Path(__file__).with_name("stored") / "loans.csv"), "status", bad="Bad", good="Good")


@pytest.fixture(scope="session")
def stored_result(stored_sample):
    import scorecard_kit as sk

    return sk.develop(stored_sample)


@pytest.fixture(scope="session")
def postgres():
    """A connection to a server of our own on loopback."""
    from engines import postgres_server

    with postgres_server() as connection:
        yield connection


@pytest.fixture(scope="session")
def mysql():
    """A connection to a MariaDB server of our own, whose collation ignores case and accents."""
    from engines import mariadb_server

    with mariadb_server() as connection:
        yield connection


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    from engines import spark_session

    session = spark_session(tmp_path_factory.mktemp("spark"))
    yield session
    session.stop()
