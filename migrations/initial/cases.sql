-- A row for each decision of which the applicant is, or was, owed a notice. It is a copy for the
-- work queues: the log has the acts that it follows from, and the online check compares the two.
CREATE TABLE cases (
    id      uuid PRIMARY KEY,
    actor   text NOT NULL,
    status  text NOT NULL,
    due     timestamptz NOT NULL,
    sent_at timestamptz,
    owed    boolean NOT NULL DEFAULT true,
    late    boolean NOT NULL DEFAULT false
);
CREATE INDEX ON cases (due, id) WHERE owed;
CREATE INDEX ON cases (due, id) WHERE status IN ('referred', 'awaiting_information');
CREATE INDEX ON cases (due, id) WHERE late;

-- Which searches showed each decision. The search's own entry is the record.
CREATE TABLE sightings (
    id     uuid,
    search uuid,
    PRIMARY KEY (id, search)
);
