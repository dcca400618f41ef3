-- For BI tools. docs/audit.md describes these, and later releases only add to them.
CREATE SCHEMA audit;

CREATE VIEW audit.decisions AS
SELECT d.id AS decision_id, d.at AS decided_at, d.actor, d.application_id, d.applicant_ref,
    d.model, d.model_version, d.outcome, d.score,
    (p.record ->> 'pd')::float8 AS pd,
    (p.record ->> 'threshold')::float8 AS threshold,
    d.reasons AS reason_codes,
    p.record
FROM decisions AS d
LEFT JOIN (SELECT id, convert_from(payload, 'UTF8')::json AS record FROM payloads) AS p USING (id);

CREATE VIEW audit.reasons AS
SELECT decision_id, rank, reason ->> 'code' AS code, reason ->> 'text' AS text,
    (reason ->> 'points')::float8 AS points
FROM audit.decisions, json_array_elements(record -> 'reasons') WITH ORDINALITY AS r (reason, rank);

CREATE VIEW audit.features AS
SELECT decision_id, feature, value #>> '{}' AS value,
    CASE WHEN json_typeof(value) = 'number' THEN (value #>> '{}')::float8 END AS number
FROM audit.decisions, json_each(record -> 'features') AS f (feature, value);

CREATE VIEW audit.acts AS
SELECT id, at, kind, actor, subject, convert_from(payload, 'UTF8')::json AS details
FROM entries LEFT JOIN payloads USING (id)
WHERE kind <> 'decision';

CREATE VIEW audit.version_events AS
SELECT v.id AS model_version, v.model, v.synthetic, e.action, e.actor, e.at
FROM model_versions AS v JOIN version_events AS e ON e.version_id = v.id;

CREATE VIEW audit.reviews AS
SELECT id AS review_id, subject::uuid AS decision_id, at, actor AS reviewer,
    details ->> 'action' AS action, details ->> 'status' AS status,
    details #>> '{override,direction}' AS override_direction,
    details #>> '{override,code}' AS override_code
FROM audit.acts WHERE kind = 'decision.reviewed' AND details IS NOT NULL;

CREATE VIEW audit.notices_owed AS
SELECT id AS decision_id, actor, status, due, sent_at, owed, late FROM cases;
