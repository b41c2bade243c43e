"""Databases that run exported queries. Servers are private to the test run and use loopback."""

import getpass
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

STARTUP_TIMEOUT_SECONDS = 60
HOST = "127.0.0.1"


class Database:
    def __init__(self, dialect, connection, placeholder):
        self.dialect, self.cursor, self.placeholder = dialect, connection.cursor(), placeholder

    def quote_name(self, name):
        quote = "`" if self.dialect == "mysql" else '"'
        return quote + name.replace(quote, quote * 2) + quote

    def create_table(self, types, rows, table="cases", is_quoted=True):
        """`types` maps column names to SQL types. A first column, row_index, is added."""
        quote_name = self.quote_name if is_quoted else str
        columns = ["row_index INTEGER", *(f"{quote_name(x)} {y}" for x, y in types.items())]
        self.cursor.execute(f"DROP TABLE IF EXISTS {table}")
        self.cursor.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        if rows:
            placeholders = f"({', '.join([self.placeholder] * len(columns))})"
            self.cursor.execute(
                f"INSERT INTO {table} VALUES {', '.join([placeholders] * len(rows))}",
                [cell for index, row in enumerate(rows) for cell in (index, *row)],
            )

    def fetch_rows(self, query):
        self.cursor.execute(query)
        return [tuple(row) for row in self.cursor.fetchall()]


@contextmanager
def open_sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Database("sqlite", connection, "?")


@contextmanager
def open_duckdb():
    with closing(pytest.importorskip("duckdb").connect(config={"threads": 1})) as connection:
        yield Database("duckdb", connection, "?")


@contextmanager
def open_postgres():
    binary_directory = _find_program("initdb", *Path("/usr/lib/postgresql").glob("*/bin")).parent
    psycopg = pytest.importorskip("psycopg")
    user = "nobody" if getpass.getuser() == "root" else None  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as directory:
        if user:
            shutil.chown(directory, user)
        options = ["-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        _run_command([binary_directory / "initdb", "-D", directory, *options], user=user)
        port = _find_free_port()
        command = [binary_directory / "postgres", "-D", directory, "-h", HOST, "-p", str(port)]
        with _run_server(
            [*command, "-F", "-k", ""],
            lambda: psycopg.connect(
                host=HOST, port=port, user="test", dbname="postgres", autocommit=True
            ),
            psycopg.OperationalError,
            user=user,
        ) as connection:
            yield Database("postgres", connection, "%s")


@contextmanager
def open_mysql():
    server = _find_program("mariadbd", "/usr/sbin")
    pymysql = pytest.importorskip("pymysql")
    with tempfile.TemporaryDirectory() as directory:
        port = _find_free_port()
        command = [
            *(server, "--no-defaults", f"--datadir={directory}", f"--socket={directory}/socket"),
            *(f"--user={getpass.getuser()}", f"--bind-address={HOST}", f"--port={port}"),
            *("--skip-grant-tables", "--skip-innodb", "--default-storage-engine=MyISAM"),
        ]
        with _run_server(
            command, lambda: pymysql.connect(host=HOST, port=port), pymysql.OperationalError
        ) as connection:
            connection.query("CREATE DATABASE test CHARACTER SET utf8mb4")
            connection.select_db("test")
            yield Database("mysql", connection, "%s")


def _find_program(name, *directories):
    if path := shutil.which(
        name, path=os.pathsep.join([*map(str, directories), *os.get_exec_path()])
    ):
        return Path(path).resolve()
    is_required = os.environ.get("CI") and sys.platform == "linux"
    return (pytest.fail if is_required else pytest.skip)(f"{name} is not installed")


def _find_free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def _run_command(command, user):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, user=user, cwd="/")


@contextmanager
def _run_server(command, connect, connection_error, user=None):
    with subprocess.Popen(command, user=user, cwd="/") as process:
        try:
            deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
            while True:
                try:
                    connection = connect()
                    break
                except connection_error:
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise
                    time.sleep(0.1)
            with closing(connection):
                yield connection
        finally:
            process.terminate()
