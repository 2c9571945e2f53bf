"""A real PostgreSQL server on loopback, in a folder of its own, for as long as it is needed."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.standins.server import free_port


class Postgres:
    def __enter__(self):
        found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
        assert found, "PostgreSQL is not installed. On Debian: apt-get install postgresql"
        self._program, self.port, self._databases = str(found), free_port(), 0
        self._folder = tempfile.mkdtemp()
        self._user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self._user:
            shutil.chown(self._folder, self._user)
        self._control("initdb", "-o", "--username=footnote --auth=trust --encoding=UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories={self._folder}"
        self._control("start", "--log", f"{self._folder}/log", "-o", options)

    def stop(self):
        self._control("stop", "--mode=immediate", check=False)

    def new_database(self):
        self._databases += 1
        server = f"postgresql://footnote:hunter2@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"create database footnote{self._databases}")
        return f"{server}/footnote{self._databases}"

    def _control(self, *arguments, check=True):
        command = [self._program, "--pgdata", f"{self._folder}/data", *arguments]
        subprocess.run(command, check=check, stdout=subprocess.DEVNULL, user=self._user, cwd=self._folder)
