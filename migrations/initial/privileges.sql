-- Two guards keep the log append-only: the service's role is granted nothing else, and triggers
-- refuse everyone, the owner included.

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only: % is refused', TG_TABLE_NAME, TG_OP
        USING ERRCODE = 'insufficient_privilege';
END $$;

DO $$
DECLARE
    guarded text;
BEGIN
    FOREACH guarded IN ARRAY
        ARRAY['entries', 'payloads', 'decisions', 'model_versions', 'version_events']
    LOOP
        EXECUTE format(
            'CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %I '
            'FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()', guarded);
        EXECUTE format('ALTER TABLE %I ENABLE ALWAYS TRIGGER append_only', guarded);
    END LOOP;
END $$;

-- Roles belong to the cluster. An owner who may not create one runs the service as itself.
DO $$
BEGIN
    CREATE ROLE lendglass_service;
EXCEPTION WHEN duplicate_object OR unique_violation OR insufficient_privilege THEN
    NULL;
END $$;

DO $$
BEGIN
    IF to_regrole('lendglass_service') IS NOT NULL THEN
        GRANT SELECT ON alembic_version TO lendglass_service;
        GRANT SELECT, INSERT
            ON entries, payloads, decisions, model_versions, version_events, api_keys
            TO lendglass_service;
        GRANT UPDATE (revoked_at) ON api_keys TO lendglass_service;
        GRANT SELECT, UPDATE ON catalog_revision TO lendglass_service;
    END IF;
END $$;
