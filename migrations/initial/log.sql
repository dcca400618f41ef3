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
