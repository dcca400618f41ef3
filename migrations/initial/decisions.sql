CREATE TABLE decisions (
    id              uuid PRIMARY KEY,
    at              timestamptz NOT NULL,
    score           double precision,
    actor           text NOT NULL,
    application_id  text COLLATE "C" NOT NULL,
    applicant_ref   text COLLATE "C",
    model           text NOT NULL,
    model_version   text COLLATE "C" NOT NULL,
    outcome         text NOT NULL,
    reasons         text[] NOT NULL,
    content         bytea NOT NULL,  -- a hash of the principal and the request
    idempotency_key bytea,           -- a hash of the principal and the header
    trace           bytea NOT NULL   -- the score and the bins, for reports
);
-- Planner statistics would keep samples of these beyond an erasure.
ALTER TABLE decisions
    ALTER application_id SET STATISTICS 0, ALTER applicant_ref SET STATISTICS 0,
    ALTER trace SET STATISTICS 0, ALTER content SET STATISTICS 0,
    ALTER idempotency_key SET STATISTICS 0;

-- Pages are in id order, so each index ends in the id.
CREATE INDEX ON decisions (application_id, id);
CREATE INDEX ON decisions (applicant_ref, id) WHERE applicant_ref IS NOT NULL;
CREATE INDEX ON decisions (model, id);
CREATE INDEX ON decisions (model_version, id);
CREATE INDEX ON decisions (actor, id);
CREATE INDEX ON decisions (outcome, id);
CREATE INDEX ON decisions (score);
CREATE INDEX ON decisions USING gin (reasons) WITH (gin_pending_list_limit = 128);
CREATE INDEX ON decisions (content);
CREATE UNIQUE INDEX ON decisions (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Opens a deciding transaction in one round trip: takes the locks, then looks for earlier answers.
-- Each statement here sees what was committed before it began, so the lookup sees whatever a
-- racing request stored. The first row carries the catalog's revision and nothing else.
CREATE FUNCTION claim_requests(claims json, since timestamptz)
RETURNS TABLE (revision uuid, place bigint, decision_id uuid, decided_content bytea)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(1, 1);
    -- In one order everywhere, or two overlapping groups would deadlock.
    PERFORM pg_advisory_xact_lock(lock) FROM (
        SELECT ('x' || left(coalesce(claim ->> 1, claim ->> 0), 16))::bit(64)::bigint AS lock
        FROM json_array_elements(claims) AS claim ORDER BY 1
    ) AS ordered;
    RETURN QUERY
        SELECT c.revision, NULL::bigint, NULL::uuid, NULL::bytea FROM catalog_revision AS c;
    RETURN QUERY
        SELECT NULL::uuid, claim.place, earlier.id, earlier.content
        FROM json_array_elements(claims) WITH ORDINALITY AS claim (pair, place)
        CROSS JOIN LATERAL (
            SELECT d.id, d.content FROM decisions AS d
            WHERE d.idempotency_key = decode(pair ->> 1, 'hex')
            UNION ALL
            SELECT d.id, d.content FROM decisions AS d
            WHERE pair ->> 1 IS NULL AND d.content = decode(pair ->> 0, 'hex') AND d.at > since
            ORDER BY 1 DESC LIMIT 1
        ) AS earlier;
    -- A crash can leave a decision here that no standby has yet. Locking a row is a write, so
    -- this commit too waits for the standby, and only then is that decision given as an answer.
    IF FOUND THEN
        PERFORM FROM catalog_revision FOR KEY SHARE;
    END IF;
END $$;
