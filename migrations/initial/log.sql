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
