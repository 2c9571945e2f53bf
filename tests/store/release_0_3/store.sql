BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE questions (
	id VARCHAR NOT NULL, 
	channel VARCHAR NOT NULL, 
	thread_ts VARCHAR NOT NULL, 
	ts VARCHAR NOT NULL, 
	request JSON NOT NULL, 
	received_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	failure VARCHAR, conversation VARCHAR DEFAULT '' NOT NULL, state VARCHAR DEFAULT 'finished' NOT NULL, run INTEGER DEFAULT '0' NOT NULL, attempt INTEGER DEFAULT '0' NOT NULL, crashes INTEGER DEFAULT '0' NOT NULL, owner VARCHAR, signal VARCHAR, progress_ts VARCHAR, waits_for VARCHAR, restarted BOOLEAN DEFAULT 0 NOT NULL, forget BOOLEAN DEFAULT 0 NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "questions" VALUES('1800000002.000100-C1','C1','1800000002.000100','1800000002.000100','{"kind": "question", "channel": "C1", "ts": "1800000002.000100", "thread_ts": "1800000002.000100", "user": "UASKER", "direct": false, "question": {"post": {"text": "How long may it idle?", "author": "UASKER", "url": "https://stand-in.slack.com/archives/C1/p1800000002000100", "sent_at": "2027-01-15T08:00:02Z", "from_bot": false, "links": [], "mentioned": [], "files": [{"name": "limits.txt", "url": "https://stand-in.slack.com/files/UASKER/F1/limits.txt", "id": "F1", "download_url": "http://slack.invalid/files-pri/F1/limits.txt", "media_type": "text/plain", "size": 98}], "forwards": []}, "language": "en", "mode": "answer", "history": [], "history_unread": false, "outsiders_see": false}, "subject": "", "successor": "", "reworded": false, "run": 0, "edited_at": "", "late": false, "errand": "", "repeat": 0}','2027-01-04 15:10:20.828480','2027-01-04 15:10:21.109795',NULL,'C1-1800000002.000100','finished',0,1,0,NULL,NULL,'1800000004.000100',NULL,0,0);
INSERT INTO "questions" VALUES('1800000007.000100-C4-aside','C4','1800000007.000100','1800000007.000100','{"kind": "help", "channel": "C4", "ts": "1800000007.000100", "thread_ts": "1800000007.000100", "user": "UASKER", "direct": false, "question": {"post": {"text": "", "author": "", "url": "", "sent_at": null, "from_bot": false, "links": [], "mentioned": [], "files": [], "forwards": []}, "language": "en", "mode": "answer", "history": [], "history_unread": false, "outsiders_see": false}, "subject": "", "successor": "", "reworded": false, "run": 0, "edited_at": "", "late": false, "errand": "", "repeat": 0}','2027-01-04 15:10:21.114319','2027-01-04 15:10:21.116544',NULL,'C4-1800000007.000100','finished',0,0,0,NULL,NULL,NULL,NULL,0,0);
INSERT INTO "questions" VALUES('1800000011.000100-C5','C5','1800000011.000100','1800000011.000100','{"kind": "question", "channel": "C5", "ts": "1800000011.000100", "thread_ts": "1800000011.000100", "user": "UASKER", "direct": false, "question": {"post": {"text": "And here? https://example.org/gateway", "author": "UASKER", "url": "https://stand-in.slack.com/archives/C5/p1800000011000100", "sent_at": "2027-01-15T08:00:11Z", "from_bot": false, "links": ["https://example.org/gateway"], "mentioned": [], "files": [], "forwards": []}, "language": "en", "mode": "answer", "history": [], "history_unread": false, "outsiders_see": false}, "subject": "", "successor": "", "reworded": true, "run": 0, "edited_at": "", "late": false, "errand": "", "repeat": 0}','2027-01-04 15:10:21.128023','2027-01-04 15:10:21.179413',NULL,'C5-1800000011.000100','finished',0,1,0,NULL,NULL,'1800000014.000100',NULL,0,0);
INSERT INTO "questions" VALUES('1800000011.000100-C5-export','C5','1800000011.000100','1800000011.000100','{"kind": "export", "channel": "C5", "ts": "1800000011.000100", "thread_ts": "1800000011.000100", "user": "UASKER", "direct": false, "question": {"post": {"text": "", "author": "", "url": "", "sent_at": null, "from_bot": false, "links": [], "mentioned": [], "files": [], "forwards": []}, "language": "en", "mode": "answer", "history": [], "history_unread": false, "outsiders_see": false}, "subject": "1800000011.000100-C5", "successor": "", "reworded": false, "run": 0, "edited_at": "", "late": false, "errand": "export", "repeat": 0}','2027-01-04 15:10:21.189024','2027-01-04 15:10:21.233563',NULL,'C5-1800000011.000100','finished',0,0,0,NULL,NULL,NULL,NULL,0,0);
INSERT INTO "questions" VALUES('1800000011.000100-C5-1-offer','C5','1800000011.000100','1800000011.000100','{"kind": "offer", "channel": "C5", "ts": "1800000011.000100", "thread_ts": "1800000011.000100", "user": "UASKER", "direct": false, "question": {"post": {"text": "And here? https://example.org/gateway Really?", "author": "UASKER", "url": "https://stand-in.slack.com/archives/C5/p1800000011000100", "sent_at": "2027-01-15T08:00:11Z", "from_bot": false, "links": ["https://example.org/gateway"], "mentioned": [], "files": [], "forwards": []}, "language": "en", "mode": "answer", "history": [], "history_unread": false, "outsiders_see": false}, "subject": "", "successor": "", "reworded": false, "run": 1, "edited_at": "1800000020.000100", "late": false, "errand": "", "repeat": 0}','2027-01-04 15:10:21.250107','2027-01-04 15:10:21.252471',NULL,'C5-1800000011.000100','finished',1,0,0,NULL,NULL,NULL,NULL,0,0);
INSERT INTO "questions" VALUES('1800000024.000100-C3','C3','1800000024.000100','1800000024.000100','{"kind": "question", "channel": "C3", "ts": "1800000024.000100", "thread_ts": "1800000024.000100", "user": "UASKER", "direct": false, "question": {"post": {"text": "Under review? https://example.org/gateway", "author": "UASKER", "url": "https://stand-in.slack.com/archives/C3/p1800000024000100", "sent_at": "2027-01-15T08:00:24Z", "from_bot": false, "links": ["https://example.org/gateway"], "mentioned": [], "files": [], "forwards": []}, "language": "en", "mode": "answer", "history": [], "history_unread": false, "outsiders_see": false}, "subject": "", "successor": "", "reworded": false, "run": 0, "edited_at": "", "late": false, "errand": "", "repeat": 0}','2027-01-04 15:10:21.276150',NULL,NULL,'C3-1800000024.000100','closing',0,1,0,'8d461d3118b7',NULL,'1800000027.000100',NULL,0,0);
INSERT INTO "questions" VALUES('1800000029.000100-C2','C2','1800000029.000100','1800000029.000100','{"kind": "question", "channel": "C2", "ts": "1800000029.000100", "thread_ts": "1800000029.000100", "user": "UASKER", "direct": false, "question": {"post": {"text": "Running?", "author": "UASKER", "url": "https://stand-in.slack.com/archives/C2/p1800000029000100", "sent_at": "2027-01-15T08:00:29Z", "from_bot": false, "links": [], "mentioned": [], "files": [], "forwards": []}, "language": "en", "mode": "answer", "history": [], "history_unread": false, "outsiders_see": false}, "subject": "", "successor": "", "reworded": false, "run": 0, "edited_at": "", "late": false, "errand": "", "repeat": 0}','2027-01-04 15:10:21.319494',NULL,NULL,'C2-1800000029.000100','running',0,1,1,'8d461d3118b7',NULL,'1800000031.000100',NULL,0,0);
INSERT INTO "questions" VALUES('1800000033.000100-C2','C2','1800000029.000100','1800000033.000100','{"kind": "question", "channel": "C2", "ts": "1800000033.000100", "thread_ts": "1800000029.000100", "user": "UASKER", "direct": false, "question": {"post": {"text": "Waiting?", "author": "UASKER", "url": "https://stand-in.slack.com/archives/C2/p1800000033000100?thread_ts=1800000029.000100&cid=C2", "sent_at": "2027-01-15T08:00:33Z", "from_bot": false, "links": [], "mentioned": [], "files": [], "forwards": []}, "language": "en", "mode": "answer", "history": [], "history_unread": false, "outsiders_see": false}, "subject": "", "successor": "", "reworded": false, "run": 0, "edited_at": "", "late": false, "errand": "", "repeat": 0}','2027-01-04 15:10:21.331911',NULL,NULL,'C2-1800000029.000100','queued',0,0,0,'8d461d3118b7',NULL,'1800000036.000100','behind',0,0);
CREATE TABLE replicas (
	id VARCHAR NOT NULL, 
	seen_at FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "replicas" VALUES('8d461d3118b7',1.79907542080526137353e+09);
CREATE TABLE reports (
	question_id VARCHAR NOT NULL, 
	report JSON NOT NULL, 
	PRIMARY KEY (question_id), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
INSERT INTO "reports" VALUES('1800000002.000100-C1','{"question": "How long may it idle?", "language": "en", "mode": "answer", "answer": "It is 25 s [1]", "footnotes": [{"number": 1, "quote": "The gateway closes any connection that has been idle for 25 seconds.", "title": "limits.txt", "url": "https://stand-in.slack.com/files/UASKER/F1/limits.txt", "link": "https://stand-in.slack.com/files/UASKER/F1/limits.txt", "page": null, "unit": "page", "page_label": null, "columns": null, "start": 0, "end": 68, "status": "found", "context": {"text": "The gateway closes any connection that has been idle for 25 seconds. Zanzibar is the test gateway.", "quoted": [[0, 68]]}, "translation": null}], "sources": [{"url": "https://stand-in.slack.com/files/UASKER/F1/limits.txt", "title": "limits.txt", "kind": "file", "status": "read", "problem": null, "pasted": true, "linkable": true, "checked": false, "retrieved_at": null, "coverage": null}], "notices": [], "failure": null, "cost_usd": 0.10002, "seconds": 0.23, "written_at": "2027-01-04T15:10:21Z", "second_reading": {"status": "made", "statements": 1, "judged": 1}, "doubts": [], "verdicts": [], "parts": []}');
INSERT INTO "reports" VALUES('1800000011.000100-C5','{"question": "And here? https://example.org/gateway", "language": "en", "mode": "answer", "answer": "Also 25 s [1]", "footnotes": [{"number": 1, "quote": "The gateway closes any connection that has been idle for 25 seconds.", "title": "Gateway specification", "url": "https://example.org/gateway", "link": "https://example.org/gateway#:~:text=The%20gateway%20closes%20any,idle%20for%2025%20seconds.", "page": null, "unit": "page", "page_label": null, "columns": null, "start": 67, "end": 135, "status": "found", "context": {"text": "Gateway\nIt sits before every service. The gateway closes any connection that has been idle for 25 seconds. Pings count as traffic.", "quoted": [[38, 106]]}, "translation": null}], "sources": [{"url": "https://example.org/gateway", "title": "Gateway specification", "kind": "web", "status": "read", "problem": null, "pasted": true, "linkable": true, "checked": false, "retrieved_at": "2027-01-02T09:00:00Z", "coverage": null}], "notices": [], "failure": null, "cost_usd": 0.003552, "seconds": 0.01, "written_at": "2027-01-04T15:10:21Z", "second_reading": {"status": "made", "statements": 1, "judged": 1}, "doubts": [], "verdicts": [], "parts": []}');
INSERT INTO "reports" VALUES('1800000024.000100-C3','{"question": "Under review? https://example.org/gateway", "language": "en", "mode": "answer", "answer": "Posted, not yet reviewed [1]", "footnotes": [{"number": 1, "quote": "The gateway closes any connection that has been idle for 25 seconds.", "title": "Gateway specification", "url": "https://example.org/gateway", "link": "https://example.org/gateway#:~:text=The%20gateway%20closes%20any,idle%20for%2025%20seconds.", "page": null, "unit": "page", "page_label": null, "columns": null, "start": 67, "end": 135, "status": "found", "context": {"text": "Gateway\nIt sits before every service. The gateway closes any connection that has been idle for 25 seconds. Pings count as traffic.", "quoted": [[38, 106]]}, "translation": null}], "sources": [{"url": "https://example.org/gateway", "title": "Gateway specification", "kind": "web", "status": "read", "problem": null, "pasted": true, "linkable": true, "checked": false, "retrieved_at": "2027-01-02T09:00:00Z", "coverage": null}], "notices": [], "failure": null, "cost_usd": 0.003602, "seconds": 0.01, "written_at": "2027-01-04T15:10:21Z", "second_reading": {"status": "pending", "statements": 0, "judged": 0}, "doubts": [], "verdicts": [], "parts": []}');
CREATE TABLE sources (
	question_id VARCHAR NOT NULL, 
	position INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	text TEXT NOT NULL, 
	layout JSON NOT NULL, 
	PRIMARY KEY (question_id, position), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
INSERT INTO "sources" VALUES('1800000002.000100-C1',0,'https://stand-in.slack.com/files/UASKER/F1/limits.txt','The gateway closes any connection that has been idle for 25 seconds. Zanzibar is the test gateway.','{"form": "wrapped", "anchors": "none"}');
INSERT INTO "sources" VALUES('1800000011.000100-C5',0,'https://example.org/gateway','[Skip to content](#main)

# Gateway

It sits before every service. The gateway closes any connection that has been idle for 25 seconds. Pings count as traffic.','{}');
INSERT INTO "sources" VALUES('1800000024.000100-C3',0,'https://example.org/gateway','[Skip to content](#main)

# Gateway

It sits before every service. The gateway closes any connection that has been idle for 25 seconds. Pings count as traffic.','{}');
CREATE TABLE spending (
	question_id VARCHAR NOT NULL, 
	person VARCHAR NOT NULL, 
	channel VARCHAR NOT NULL, 
	replica VARCHAR NOT NULL, 
	dollars FLOAT NOT NULL, 
	ceiling FLOAT NOT NULL, 
	day DATE NOT NULL, 
	PRIMARY KEY (question_id)
);
INSERT INTO "spending" VALUES('1800000002.000100-C1','UASKER','C1','8d461d3118b7',0.10002,0.0,'2027-01-04');
INSERT INTO "spending" VALUES('1800000011.000100-C5','UASKER','C5','8d461d3118b7',0.003552,0.0,'2027-01-04');
INSERT INTO "spending" VALUES('1800000024.000100-C3','UASKER','C3','8d461d3118b7',4.42380147058823655625e-03,4.42380147058823655625e-03,'2027-01-04');
INSERT INTO "spending" VALUES('1800000029.000100-C2','UASKER','C2','8d461d3118b7',1.79286764705882360748e-02,1.0,'2027-01-04');
CREATE TABLE ties (
	question_id VARCHAR NOT NULL, 
	item VARCHAR NOT NULL, 
	PRIMARY KEY (question_id, item), 
	FOREIGN KEY(question_id) REFERENCES questions (id) ON DELETE CASCADE
);
INSERT INTO "ties" VALUES('1800000002.000100-C1','F1');
INSERT INTO "ties" VALUES('1800000002.000100-C1','C1/1800000006.000100');
INSERT INTO "ties" VALUES('1800000011.000100-C5','C5/1800000015.000100');
INSERT INTO "ties" VALUES('1800000011.000100-C5-export','F17');
INSERT INTO "ties" VALUES('1800000024.000100-C3','C3/1800000028.000100');
CREATE INDEX ix_questions_finished_at ON questions (finished_at);
CREATE INDEX ix_questions_thread ON questions (channel, thread_ts);
CREATE INDEX ix_questions_state ON questions (state);
CREATE INDEX ix_questions_message ON questions (channel, ts);
CREATE INDEX ix_ties_item ON ties (item);
CREATE INDEX ix_spending_day ON spending (day);
COMMIT;
