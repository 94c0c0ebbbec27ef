-- Version 1 of the tables, for records of data format 2. Never change a released version: add the next.
--
-- Each thing that a daemon does is one statement, and so one transaction. It keeps no lock or setting between two, so a
-- frozen daemon holds nobody up, and a pooler may hand out connections by the transaction.
--
-- A statement stops waiting for a lock before its daemon stops waiting for it, so that abandoned ones do not pile up.

-- The daemons, each with its lease. Anybody who can read a row can call that daemon as a peer.
CREATE TABLE forge.daemons (
  id text PRIMARY KEY,
  address text NOT NULL,
  certificate text NOT NULL,
  key text NOT NULL,
  joined timestamptz NOT NULL DEFAULT now(),
  expires timestamptz NOT NULL
);

-- A deleted session keeps its row for a while, without a uid, so that every daemon hears of its end.
CREATE TABLE forge.sessions (
  name bytea PRIMARY KEY,
  uid text COLLATE "C" UNIQUE,
  revision bigint NOT NULL,
  owner text,
  changed xid8 NOT NULL DEFAULT pg_current_xact_id(),
  deleted timestamptz
) WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX ON forge.sessions (changed);

CREATE TABLE forge.records (
  uid text COLLATE "C",
  revision bigint,
  record bytea NOT NULL,
  PRIMARY KEY (uid, revision)
);

-- Records that no session names: those of a fork or import in progress, and litter once they have expired.
CREATE TABLE forge.unnamed (
  uid text COLLATE "C" PRIMARY KEY,
  expires timestamptz NOT NULL
);

-- For operators.
CREATE VIEW forge.owners AS
  SELECT convert_from(s.name, 'UTF8') AS session, s.revision, d.address AS owner
  FROM forge.sessions s LEFT JOIN forge.daemons d ON d.id = s.owner AND d.expires > now()
  WHERE s.uid IS NOT NULL;

CREATE FUNCTION forge.open_to(me text, owner text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  RETURN NOT EXISTS (SELECT FROM forge.daemons WHERE id = owner AND id <> me AND expires > clock_timestamp());
END $$;

-- A server that acknowledges commits before they are on disk does not do so for this transaction.
CREATE FUNCTION forge.insist_on_sync() RETURNS boolean LANGUAGE sql AS $$
  SELECT CASE WHEN current_setting('synchronous_commit') = 'off'
              THEN set_config('synchronous_commit', 'on', true) = 'on' END
$$;

-- The functions that find a row by its key forbid a scan, which a plan made for a new, small table would keep using.

-- Writes runs of records, each of one session, and returns the places of the runs that it refuses, from 1.
-- This is the fence: a run must follow the session's last record, and no other daemon may hold the session.
CREATE FUNCTION forge.append(me text, names bytea[], uids text[], firsts bigint[], lasts bigint[], bodies bytea[])
RETURNS SETOF bigint LANGUAGE plpgsql SET lock_timeout = '4s' SET enable_seqscan = off AS $$
DECLARE
  passed bigint := 0;
  synced boolean := forge.insist_on_sync();
BEGIN
  FOR run IN 1 .. cardinality(names) LOOP
    IF firsts[run] = 1 THEN
      INSERT INTO forge.sessions AS s (name, uid, revision, owner) VALUES (names[run], uids[run], lasts[run], me)
      ON CONFLICT (name) DO UPDATE
        SET uid = excluded.uid, revision = excluded.revision, owner = me, changed = DEFAULT, deleted = NULL
        WHERE s.uid IS NULL;
    ELSE
      UPDATE forge.sessions SET revision = lasts[run], owner = me, changed = DEFAULT
      WHERE uid = uids[run] AND revision = firsts[run] - 1 AND (owner = me OR forge.open_to(me, owner));
    END IF;
    IF FOUND THEN
      FOR number IN firsts[run] .. lasts[run] LOOP
        INSERT INTO forge.records VALUES (uids[run], number, bodies[passed + number - firsts[run] + 1]);
      END LOOP;
    ELSE
      RETURN NEXT run;
    END IF;
    passed := passed + lasts[run] - firsts[run] + 1;
  END LOOP;
END $$;

CREATE FUNCTION forge.find(wanted bytea) RETURNS TABLE (name bytea, uid text, revision bigint)
LANGUAGE plpgsql STABLE SET lock_timeout = '4s' SET enable_seqscan = off AS $$
BEGIN
  RETURN QUERY SELECT s.name, s.uid, s.revision FROM forge.sessions s WHERE s.name = wanted AND s.uid IS NOT NULL;
END $$;

-- Names are UTF-8, which has no byte FF.
CREATE FUNCTION forge.list(prefix bytea, after bytea, most bigint) RETURNS TABLE (name bytea, uid text, revision bigint)
LANGUAGE plpgsql STABLE SET lock_timeout = '4s' SET plan_cache_mode = force_custom_plan AS $$
BEGIN
  RETURN QUERY SELECT s.name, s.uid, s.revision FROM forge.sessions s
  WHERE s.name >= prefix AND s.name < prefix || '\xff'::bytea AND s.name > after AND s.uid IS NOT NULL
  ORDER BY s.name LIMIT most;
END $$;

-- The next cursor, which is a snapshot; then the names written by the transactions that the last one did not see.
CREATE FUNCTION forge.changes(seen text) RETURNS SETOF bytea
LANGUAGE plpgsql STABLE SET lock_timeout = '4s' SET enable_seqscan = off AS $$
BEGIN
  RETURN NEXT convert_to(pg_current_snapshot()::text, 'UTF8');
  RETURN QUERY SELECT name FROM forge.sessions
  WHERE changed >= pg_snapshot_xmax(seen::pg_snapshot) AND changed < pg_snapshot_xmax(pg_current_snapshot())
     OR changed = ANY (ARRAY(SELECT pg_snapshot_xip(seen::pg_snapshot)));
END $$;

-- The session's last revision, with no record; then its records from `first` on, up to about 4 MiB. Nothing if there
-- is no such session.
CREATE FUNCTION forge.read(wanted text, first bigint, last bigint) RETURNS TABLE (revision bigint, record bytea)
LANGUAGE plpgsql STABLE SET lock_timeout = '4s' SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
  bytes bigint := 0;
BEGIN
  RETURN QUERY SELECT s.revision, NULL::bytea FROM forge.sessions s WHERE s.uid = wanted;
  IF NOT FOUND THEN RETURN; END IF;
  FOR revision, record IN
    SELECT r.revision, r.record FROM forge.records r
    WHERE r.uid = wanted AND r.revision BETWEEN first AND last ORDER BY r.revision
  LOOP
    RETURN NEXT;
    bytes := bytes + 64 + octet_length(record);
    EXIT WHEN bytes > 4 << 20;
  END LOOP;
END $$;

-- Adds records to a session in the making, and says whether that is still there to add to.
CREATE FUNCTION forge.draft(draft text, first bigint, bodies bytea[]) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '4s' AS $$
BEGIN
  IF first = 1 THEN
    IF EXISTS (SELECT FROM forge.sessions WHERE uid = draft) THEN RETURN false; END IF;
    INSERT INTO forge.unnamed VALUES (draft, now()) ON CONFLICT (uid) DO UPDATE SET expires = now();
    DELETE FROM forge.records WHERE uid = draft;  -- Left by a copy that was interrupted.
  END IF;
  UPDATE forge.unnamed SET expires = now() + interval '1 hour' WHERE uid = draft AND expires >= now();
  IF NOT FOUND THEN RETURN false; END IF;
  INSERT INTO forge.records SELECT draft, first + place - 1, body FROM unnest(bodies) WITH ORDINALITY b (body, place);
  RETURN true;
END $$;

-- Gives a draft its name. Returns 'named', 'taken' or 'expired'.
CREATE FUNCTION forge.publish(draft text, wanted bytea, last bigint) RETURNS text
LANGUAGE plpgsql SET lock_timeout = '4s' AS $$
BEGIN
  PERFORM forge.insist_on_sync();
  PERFORM FROM forge.unnamed WHERE uid = draft AND expires > clock_timestamp() + interval '1 minute' FOR UPDATE;
  IF NOT FOUND THEN RETURN 'expired'; END IF;
  INSERT INTO forge.sessions AS s (name, uid, revision) VALUES (wanted, draft, last)
  ON CONFLICT (name) DO UPDATE SET uid = draft, revision = last, changed = DEFAULT, deleted = NULL WHERE s.uid IS NULL;
  IF NOT FOUND THEN RETURN 'taken'; END IF;
  DELETE FROM forge.unnamed WHERE uid = draft;
  RETURN 'named';
END $$;

-- Returns 'dropped', 'missing' or 'fenced'.
CREATE FUNCTION forge.drop(me text, wanted text, seen bigint) RETURNS text
LANGUAGE plpgsql SET lock_timeout = '4s' AS $$
BEGIN
  PERFORM forge.insist_on_sync();
  UPDATE forge.sessions SET uid = NULL, revision = 0, owner = NULL, changed = DEFAULT, deleted = now()
  WHERE uid = wanted AND revision <= seen AND forge.open_to(me, owner);
  IF FOUND THEN
    INSERT INTO forge.unnamed VALUES (wanted, '-infinity');
    RETURN 'dropped';
  END IF;
  RETURN CASE WHEN EXISTS (SELECT FROM forge.sessions WHERE uid = wanted) THEN 'fenced' ELSE 'missing' END;
END $$;

-- Takes the session unless another daemon holds it, and returns that one if it does.
CREATE FUNCTION forge.claim(me text, wanted bytea) RETURNS TABLE (address text, certificate text, key text)
LANGUAGE plpgsql SET lock_timeout = '4s' SET enable_seqscan = off AS $$
BEGIN
  UPDATE forge.sessions SET owner = me
  WHERE name = wanted AND uid IS NOT NULL AND owner IS DISTINCT FROM me AND forge.open_to(me, owner);
  RETURN QUERY SELECT d.address, d.certificate, d.key
  FROM forge.sessions s JOIN forge.daemons d ON d.id = s.owner WHERE s.name = wanted AND d.id <> me;
END $$;

-- Takes or renews a lease. Returns a text that changes when the daemon may have missed something: the server has
-- restarted or been replaced, or the daemon was away for so long that it was forgotten.
CREATE FUNCTION forge.renew(me text, place text, pem text, secret text, millis bigint) RETURNS text
LANGUAGE sql SET lock_timeout = '1s' AS $$
  INSERT INTO forge.daemons (id, address, certificate, key, expires)
  VALUES (me, place, pem, secret, clock_timestamp() + millis * interval '1 millisecond')
  ON CONFLICT (id) DO UPDATE SET expires = excluded.expires
  RETURNING extract(epoch FROM pg_postmaster_start_time())::text || ' ' || extract(epoch FROM joined)::text
$$;

-- Removes some litter, and says whether there may be more.
CREATE FUNCTION forge.sweep() RETURNS boolean LANGUAGE plpgsql SET lock_timeout = '4s' AS $$
DECLARE
  litter text;
BEGIN
  IF NOT pg_try_advisory_xact_lock(hashtext('forge.sweep')) THEN RETURN false; END IF;
  SELECT uid INTO litter FROM forge.unnamed WHERE expires < now() LIMIT 1 FOR UPDATE SKIP LOCKED;
  IF FOUND THEN
    DELETE FROM forge.records WHERE uid = litter
      AND revision < (SELECT min(revision) + 500 FROM forge.records WHERE uid = litter);
    IF NOT FOUND THEN DELETE FROM forge.unnamed WHERE uid = litter; END IF;
    RETURN true;
  END IF;
  -- A daemon is forgotten before any deletion that it has missed is.
  DELETE FROM forge.daemons WHERE expires < now() - interval '30 minutes';
  DELETE FROM forge.sessions WHERE uid IS NULL AND deleted < now() - interval '1 hour';
  RETURN false;
END $$;
