"""Leaves a job in DBOS as release 0.1.0 did when it was killed in the middle of one."""

import os
import sys
import time

from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

path, request_id, conversation = sys.argv[1:]
config = {"name": "footnote", "system_database_url": f"sqlite:///{path}", "application_version": "1"}
DBOS(config={**config, "serializer": DBOSPortableJSONSerializer(), "log_level": "ERROR"})


@DBOS.step(name="respond")
def respond(request_id):
    os._exit(0)


@DBOS.workflow(name="answer")
def answer(request_id):
    respond(request_id)


DBOS.launch()
DBOS.register_queue("questions", worker_concurrency=50, partition_concurrency=1)
with SetWorkflowID(request_id), SetEnqueueOptions(queue_partition_key=conversation):
    DBOS.enqueue_workflow("questions", answer, request_id)
time.sleep(30)
sys.exit("The job never began")
