-- A store as release 0.1.0 wrote it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE questions (
	id VARCHAR NOT NULL,
	channel VARCHAR NOT NULL,
	thread_ts VARCHAR NOT NULL,
	ts VARCHAR NOT NULL,
	request JSON NOT NULL,
	received_at DATETIME NOT NULL,
	finished_at DATETIME,
	failure VARCHAR,
	PRIMARY KEY (id)
);
INSERT INTO "questions" VALUES('1800000000.000100-C1','C1','1800000000.000100','1800000000.000100','{"kind": "question", "channel": "C1", "ts": "1800000000.000100", "thread_ts": "1800000000.000100", "user": "U", "direct": false, "question": {"post": {"text": "Why?", "author": "", "from_bot": false, "links": ["https://example.org/gateway"], "mentioned": [], "files": [{"name": "notes.txt", "url": "https://t.slack.com/files/U/F1/notes.txt"}], "forwards": []}, "language": "en", "history": [], "history_unread": false}}','2027-01-02 12:08:42.091585','2027-01-02 12:08:42.093715',NULL);
INSERT INTO "questions" VALUES('1800000009.000100-C1','C1','1800000000.000100','1800000009.000100','{"kind": "question", "channel": "C1", "ts": "1800000009.000100", "thread_ts": "1800000000.000100", "user": "U", "direct": false, "question": {"post": {"text": "And then?", "author": "", "from_bot": false, "links": [], "mentioned": [], "files": [], "forwards": []}, "language": "en", "history": [], "history_unread": false}}','2027-01-02 12:08:42.094463',NULL,NULL);
CREATE TABLE reports (
	question_id VARCHAR NOT NULL,
	report JSON NOT NULL,
	PRIMARY KEY (question_id),
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
INSERT INTO "reports" VALUES('1800000000.000100-C1','{"question": "Why?", "language": "en", "answer": "Yes [1]", "footnotes": [{"number": 1, "quote": "We re-sign it.", "title": "Gateway specification", "url": "https://example.org/a.pdf", "link": "https://example.org/a.pdf#:~:text=passage1", "page": 2, "start": 5, "end": 19, "status": "found"}], "sources": [{"url": "https://example.org/gateway", "title": "", "status": "read", "problem": null, "pasted": false, "linkable": true, "retrieved_at": null}, {"url": "https://example.org/a.pdf", "title": "", "status": "read", "problem": null, "pasted": false, "linkable": true, "retrieved_at": null}, {"url": "https://t.slack.com/files/U/F1/notes.txt", "title": "notes.txt", "status": "failed", "problem": "attachment", "pasted": true, "linkable": true, "retrieved_at": null}], "notices": [], "cost_usd": 0.11, "seconds": 19.0}');
CREATE TABLE sources (
	question_id VARCHAR NOT NULL,
	position INTEGER NOT NULL,
	url TEXT NOT NULL,
	text TEXT NOT NULL,
	page_starts JSON NOT NULL,
	PRIMARY KEY (question_id, position),
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
INSERT INTO "sources" VALUES('1800000000.000100-C1',0,'https://example.org/gateway','# Gateway

The gateway closes any connection that has been idle for 25 seconds.','[]');
INSERT INTO "sources" VALUES('1800000000.000100-C1',1,'https://example.org/a.pdf','One.
We re' || char(65534) || 'sign it.
','[0, 5]');
CREATE INDEX ix_questions_finished_at ON questions (finished_at);
CREATE INDEX ix_questions_thread ON questions (channel, thread_ts);
COMMIT;
