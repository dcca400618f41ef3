-- The latest outcome of each booked loan. The log has every one that was loaded.
CREATE TABLE repayments (
    id          uuid PRIMARY KEY,
    bad         boolean NOT NULL,
    observed_on date NOT NULL
);

-- Only the role lendglass_fairness may enter this schema. The role that decides may not, and the
-- log, which auditors export, never holds these.
CREATE SCHEMA protected;
CREATE TABLE protected.attributes (
    id        uuid,
    attribute text,
    shares    json NOT NULL,  -- by group, the chance of being in it
    PRIMARY KEY (id, attribute)
);
ALTER TABLE protected.attributes ALTER id SET STATISTICS 0, ALTER shares SET STATISTICS 0;
