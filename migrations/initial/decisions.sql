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

-- Stores a group of decisions in one round trip. A claim is a hash of a request's content, that of
-- its idempotency key, and the id of its new decision if it has one. The answer is null, and nothing
-- is stored, if the catalog has changed. Else it lists the claims that an earlier decision answers,
-- whose new ones are left out. Each statement here sees what was committed before it began.
CREATE FUNCTION store_decisions(
    known_revision uuid, since timestamptz, claims json, listed json,
    listed_entries json, joined_payloads bytea
) RETURNS json LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off
SET lock_timeout = '10s' AS $$
DECLARE
    answered json;
    left_out uuid[];
BEGIN
    -- Else a snapshot from before the locks would miss a racing retry.
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE EXCEPTION 'default_transaction_isolation must be read committed';
    END IF;
    PERFORM set_config('synchronous_commit', 'on', true), pg_advisory_xact_lock_shared(1, 1);
    -- In one order everywhere, or two overlapping groups would deadlock.
    PERFORM pg_advisory_xact_lock(lock) FROM (
        SELECT ('x' || left(coalesce(key, content), 16))::bit(64)::bigint AS lock
        FROM json_to_recordset(claims) AS (content text, key text) ORDER BY 1
    ) AS ordered;
    IF known_revision <> (SELECT revision FROM catalog_revision WHERE only_row) THEN
        RETURN NULL;
    END IF;

    SELECT json_agg(json_build_array(place, earlier.id, encode(earlier.content, 'hex'))),
        coalesce(array_agg(claim.id) FILTER (WHERE claim.id IS NOT NULL), '{}')
    INTO answered, left_out
    FROM json_to_recordset(claims) AS claim (place int, content text, key text, id uuid)
    CROSS JOIN LATERAL (
        SELECT d.id, d.content FROM decisions AS d
        WHERE d.idempotency_key = decode(claim.key, 'hex')
        UNION ALL
        SELECT d.id, d.content FROM decisions AS d
        WHERE claim.key IS NULL AND d.content = decode(claim.content, 'hex') AND d.at > since
        ORDER BY 1 DESC LIMIT 1
    ) AS earlier;
    -- A crash can leave a decision here that no standby has yet. Locking a row is a write, so
    -- this commit too waits for the standby, and only then is that decision given as an answer.
    IF answered IS NOT NULL THEN
        PERFORM FROM catalog_revision WHERE only_row FOR KEY SHARE;
    END IF;

    PERFORM append_entries(listed_entries, joined_payloads, left_out);
    WITH new AS (
        SELECT * FROM json_to_recordset(listed) AS (
            id uuid, at timestamptz, score float8, actor text, application_id text,
            applicant_ref text, model text, model_version text, outcome text, reasons text[],
            content text, key text, trace text, status text, due timestamptz
        ) WHERE id <> ALL (left_out)
    ), opened AS (
        INSERT INTO cases SELECT id, actor, status, due FROM new WHERE due IS NOT NULL
    )
    INSERT INTO decisions
    SELECT id, at, score, actor, application_id, applicant_ref, model, model_version, outcome,
        reasons, decode(content, 'hex'), decode(key, 'hex'), decode(trace, 'hex')
    FROM new;
    RETURN coalesce(answered, '[]');
END $$;
