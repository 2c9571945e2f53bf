"""What /metrics shows, for this process. No label holds a name, an id or any text."""

from prometheus_client import Counter, Gauge, Histogram

QUESTIONS = Counter("footnote_questions", "Researches that ended, by outcome.", ["outcome"])
RESEARCHING = Gauge("footnote_researching", "Questions being researched now.")
UNFINISHED = Gauge("footnote_unfinished", "Requests on any replica that are still owed a reply or a tidy-up.")
SECONDS = Histogram("footnote_research_seconds", "Time to a report.", buckets=(2, 5, 10, 20, 40, 80, 160, 320))
DOLLARS = Counter("footnote_spent_dollars", "Spent on Claude, with estimates for requests that broke off.")
SLACK_ERRORS = Counter("footnote_slack_errors", "Slack calls that failed.", ["method", "code"])
RECOVERED = Counter("footnote_recovered", "Jobs taken over from a process that had stopped.")
