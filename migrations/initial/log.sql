-- Hashed bytes are kept as bytea, exactly as written. The other columns are copies, for searching.

CREATE TABLE entries (
    id      uuid PRIMARY KEY,  -- version 7, so id order is time order
    at      timestamptz NOT NULL,
    kind    text NOT NULL,
    actor   text NOT NULL,
    subject text,
    leaf    bytea NOT NULL
);

-- A payload is a few kilobytes. Left in the row, it is written once and never compressed.
CREATE TABLE payloads (
    id      uuid PRIMARY KEY,
    salt    bytea NOT NULL,
    payload bytea NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE payloads ALTER salt SET STATISTICS 0, ALTER payload SET STATISTICS 0;

CREATE INDEX ON entries (id) WHERE kind <> 'decision';
CREATE INDEX ON entries (kind, id) WHERE kind <> 'decision';
CREATE INDEX ON entries (subject, id) WHERE kind <> 'decision';
CREATE INDEX ON entries (actor, id) WHERE kind <> 'decision';

-- The statement that stores an entry also queues it here, so writers share no lock. The tag is a
-- MAC under a secret that the database never sees: the sealer takes no row without it.
CREATE TABLE unsealed (
    id   uuid PRIMARY KEY,
    hash bytea NOT NULL,
    tag  bytea NOT NULL
) WITH (vacuum_truncate = false);  -- Truncating would lock the writers out.

-- The RFC 6962 tree.
CREATE TABLE leaves (
    position bigint PRIMARY KEY,
    id       uuid NOT NULL UNIQUE,
    hash     bytea NOT NULL
);

CREATE TABLE nodes (
    position bigint,
    level    smallint,
    hash     bytea NOT NULL,
    PRIMARY KEY (position, level)
);

CREATE TABLE tree_head (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    origin   text,
    size     bigint NOT NULL DEFAULT 0,
    frontier bytea[] NOT NULL DEFAULT '{}',
    tag      bytea NOT NULL DEFAULT ''
);
INSERT INTO tree_head DEFAULT VALUES;

-- Which erasure entry lists each entry that has lost its payload.
CREATE TABLE erased (
    id      uuid PRIMARY KEY,
    erasure uuid NOT NULL
);
CREATE INDEX ON erased (erasure);

-- Many entries come in one call: their payloads end to end, and the rest as JSON. The driver would
-- spend longer on an array for each column than a whole decision takes.
CREATE FUNCTION append_entries(listed json, joined_payloads bytea, left_out uuid[] DEFAULT '{}')
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH new AS (
        SELECT * FROM json_to_recordset(listed) AS (
            id uuid, at timestamptz, kind text, actor text, subject text, leaf text,
            salt text, hash text, tag text, start int, size int
        ) WHERE id <> ALL (left_out)
    ), stored AS (
        INSERT INTO payloads
        SELECT id, decode(salt, 'hex'), substr(joined_payloads, start + 1, size) FROM new
    ), queued AS (
        INSERT INTO unsealed SELECT id, decode(hash, 'hex'), decode(tag, 'hex') FROM new
    )
    INSERT INTO entries SELECT id, at, kind, actor, subject, convert_to(leaf, 'UTF8') FROM new;
END $$;
