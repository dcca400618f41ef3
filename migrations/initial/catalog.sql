CREATE TABLE model_versions (
    id        text PRIMARY KEY,  -- SHA-256 of the body
    model     text NOT NULL,
    synthetic boolean NOT NULL,
    body      bytea NOT NULL
);

CREATE TABLE version_events (
    position   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    version_id text NOT NULL REFERENCES model_versions,
    entry_id   uuid NOT NULL UNIQUE,
    action     text NOT NULL CHECK (action IN ('submitted', 'approved', 'activated', 'withdrawn')),
    actor      text NOT NULL,
    at         timestamptz NOT NULL
);

CREATE TABLE api_keys (
    id         text PRIMARY KEY,
    digest     bytea NOT NULL UNIQUE,
    principal  text NOT NULL,
    roles      text[] NOT NULL,
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
);

-- Replaced whenever a key or a version's status changes, so that each worker can tell whether its
-- copy is current. It is random, because a counter would repeat after a restore.
CREATE TABLE catalog_revision (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    revision uuid NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO catalog_revision DEFAULT VALUES;

-- Decisions share the advisory lock (1, 1), and a change takes it alone. So nothing is decided
-- under a version or a key after its withdrawal has been answered.
CREATE FUNCTION advance_catalog() RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(1, 1);
    UPDATE catalog_revision SET revision = gen_random_uuid();
$$;

-- Console sessions that have not been ended. Whose each is, only its signed cookie says.
CREATE TABLE sessions (
    id      uuid PRIMARY KEY,
    expires timestamptz NOT NULL
);
