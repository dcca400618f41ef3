-- Two guards keep the log append-only: the service's role is granted nothing else, and triggers
-- refuse everyone, the owner included. The one way to delete is the function `erase`.

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only: % is refused', TG_TABLE_NAME, TG_OP
        USING ERRCODE = 'insufficient_privilege';
END $$;

CREATE FUNCTION is_erased(entry uuid) RETURNS boolean LANGUAGE sql
RETURN EXISTS (SELECT FROM erased WHERE id = entry);

DO $$
DECLARE
    guarded text;
    erasable boolean;
BEGIN
    FOREACH guarded IN ARRAY ARRAY[
        'entries', 'payloads', 'decisions', 'leaves', 'nodes', 'erased',
        'model_versions', 'version_events'
    ] LOOP
        erasable := guarded IN ('payloads', 'decisions');
        EXECUTE format(
            'CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE %2$s ON %1$I '
            'FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();'
            'ALTER TABLE %1$I ENABLE ALWAYS TRIGGER append_only',
            guarded, CASE WHEN erasable THEN '' ELSE 'OR DELETE' END);
        CONTINUE WHEN NOT erasable;
        EXECUTE format(
            'CREATE TRIGGER erase_only BEFORE DELETE ON %1$I '
            'FOR EACH ROW WHEN (NOT is_erased(OLD.id)) EXECUTE FUNCTION refuse_change();'
            'ALTER TABLE %1$I ENABLE ALWAYS TRIGGER erase_only', guarded);
    END LOOP;
END $$;

-- Deletes what a stored erasure entry lists, and nothing else. The body is bound to these tables
-- when the function is made, so no caller's search path can redirect it.
CREATE FUNCTION erase(erasure_id uuid) RETURNS void LANGUAGE sql SECURITY DEFINER
SET enable_seqscan = off
BEGIN ATOMIC
    INSERT INTO erased
    SELECT json_array_elements_text(convert_from(payload, 'UTF8')::json -> 'entries')::uuid, id
    FROM entries JOIN payloads USING (id) WHERE id = erasure_id AND kind = 'erasure'
    ON CONFLICT DO NOTHING;
    DELETE FROM payloads WHERE id = ANY (ARRAY(SELECT id FROM erased WHERE erasure = erasure_id));
    DELETE FROM decisions WHERE id = ANY (ARRAY(SELECT id FROM erased WHERE erasure = erasure_id));
    DELETE FROM cases WHERE id = ANY (ARRAY(SELECT id FROM erased WHERE erasure = erasure_id));
    DELETE FROM sightings WHERE id = ANY (ARRAY(SELECT id FROM erased WHERE erasure = erasure_id));
    DELETE FROM repayments WHERE id = ANY (ARRAY(SELECT id FROM erased WHERE erasure = erasure_id));
    DELETE FROM protected.attributes
    WHERE id = ANY (ARRAY(SELECT id FROM erased WHERE erasure = erasure_id));
END;
