"""DBOS's job records as the store sees them. They share its database, so a request and its job commit together."""

import secrets
from functools import cache
from typing import Any, Literal, NamedTuple

import sqlalchemy as sa
from dbos import DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from bot.store.tables import questions

APPLICATION, QUEUE = "footnote", "requests"
# Left to DBOS, the version would follow the workflows' source, and any edit would strand the jobs in flight.
VERSION = "2"
SERIALIZER = DBOSPortableJSONSerializer()  # By default DBOS pickles.

Workflow = Literal["answer", "review", "tidy", "export"]


class Job(NamedTuple):
    """The ids of one execution of a job. DBOS gives each execution a new token, which tells it from earlier ones."""

    id: str
    request_id: str
    token: str


class JobStatus(NamedTuple):
    """What DBOS has on record for a workflow."""

    token: str | None  # of the execution that owns it; None while it waits in the queue
    starts: int


def new_job_id(workflow: Workflow, request_id: str) -> str:
    """DBOS orders jobs of the same instant by id, and request ids sort by time."""
    return f"{request_id} {workflow} {secrets.token_hex(4)}"


def enqueue(
    db: sa.Connection, workflow: Workflow, request_id: str, *, partition: str | None = None, job_id: str | None = None
) -> str:
    """Returns the job's id. Jobs of one partition run one at a time, in order. Without one a job waits for nothing."""
    job_id = job_id or new_job_id(workflow, request_id)
    options: EnqueueOptions = {
        "workflow_name": workflow,
        "workflow_id": job_id,
        "queue_name": QUEUE,
        "queue_partition_key": partition or job_id,
        "app_version": VERSION,
    }
    _client(db.engine).enqueue_in_transaction(db, options, request_id)
    return job_id


def job_status(db: sa.Connection, job_id: str) -> JobStatus:
    return JobStatus(*db.execute(_status_query(db.dialect.name), {"job_id": job_id}).first() or (None, 0))


@cache
def with_job(dialect: str, query: sa.Select[*tuple[Any, ...]]) -> sa.Select[*tuple[Any, ...]]:
    """A query of requests that have a job, with the job's `token` and `starts` added to each row."""
    jobs = _table(dialect)
    added = query.add_columns(jobs.c.owner_xid.label("token"), jobs.c.recovery_attempts.label("starts"))
    return added.join(jobs, jobs.c.workflow_uuid == questions.c.job_id)


def working_replicas(db: sa.Connection) -> set[str]:
    """The replicas that DBOS believes to be running a job."""
    jobs = _table(db.dialect.name)
    return set(db.scalars(sa.select(jobs.c.executor_id).where(jobs.c.status == "PENDING").distinct()))


@cache
def _client(engine: sa.Engine) -> DBOSClient:
    return DBOSClient(system_database_engine=engine, serializer=SERIALIZER, application_name=APPLICATION, lazy=True)


@cache
def _table(dialect: str) -> sa.TableClause:
    names = ("workflow_uuid", "status", "executor_id", "owner_xid", "recovery_attempts")
    return sa.table("workflow_status", *map(sa.column, names), schema="dbos" if dialect == "postgresql" else None)


@cache
def _status_query(dialect: str) -> sa.Executable:
    jobs = _table(dialect).c
    return sa.select(jobs.owner_xid, jobs.recovery_attempts).where(jobs.workflow_uuid == sa.bindparam("job_id"))
