"""Servers of our own for the tests to run on."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pymysql
from helpers import unavailable


@contextmanager
def postgres_server():
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not found:
        unavailable("needs a PostgreSQL server's programs")
    user = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, **user)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def control(*arguments):
            subprocess.run(
                [found, "-D", f"{folder}/data", "-s", *arguments], check=True, cwd=folder, timeout=120, **user
            )

        control("initdb", "-o", "-U tester -A trust -E UTF8 --no-locale --no-sync")
        control("start", "-w", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            with psycopg.connect(
                host="127.0.0.1", port=port, user="tester", dbname="postgres", autocommit=True
            ) as connection:
                yield connection
        finally:
            control("stop", "-m", "immediate")


@contextmanager
def mariadb_server():
    found = shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")
    if not found:
        unavailable("needs a MariaDB server")
    user = ["--user=root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-defaults", f"--datadir={folder}", f"--socket={folder}/socket", "--skip-networking"]
        options.append(f"--tmpdir={folder}")  # a server that starts deletes the temporary tables that it finds there
        server = subprocess.Popen([found, *options, "--skip-grant-tables", *user], stderr=subprocess.DEVNULL)
        try:
            for _ in range(600):
                if Path(folder, "socket").exists() or server.poll() is not None:
                    break
                time.sleep(0.1)
            with pymysql.connect(unix_socket=f"{folder}/socket", user="tester", autocommit=True) as connection:
                connection.cursor().execute("CREATE DATABASE risk CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci")
                connection.select_db("risk")
                yield connection
        finally:
            server.kill()
            server.wait()


def needs_java():
    if not shutil.which("java"):
        unavailable("needs Java")


def spark_session(folder):
    needs_java()
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        unavailable("needs the spark extra")
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    options = {
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "sql.shuffle.partitions": 3,
        "sql.warehouse.dir": folder,
        "driver.host": "127.0.0.1",
    }
    session = (
        SparkSession.builder.master("local[2]")
        .config(map={f"spark.{key}": str(value) for key, value in options.items()})
        .getOrCreate()
    )
    session.sparkContext.setLogLevel("ERROR")
    return session
