-- Stores events, and for each (event, endpoint) target either queues a delivery or, if the endpoint is off
-- and not ordered, notes the event as missed. A target names its event by its place in the event arrays, from 1.
-- Returns the jobs, and the endpoints that were off. An id or an idempotency key that is taken fails the whole call.
-- If any event was routed by an old version of its tenant's endpoints, it stores nothing and returns those tenants
-- as `stale`. Nor does it store anything if one of the held requests is gone, which it returns as `unheld`.
create function publish_events(
  tenant_keys integer[], ids text[], types text[], occurred_ats timestamptz[], ordering_keys text[],
  subject_lists json[], clients text[], changes text[], joined_data bytea, data_ends integer[],
  source_keys integer[], joined_originals text, byte_originals bytea[], joined_forwardings text, fingerprints text[],
  traceparents text[], filtered_lists text[], routes_versions integer[],
  target_events integer[], target_endpoints integer[], new_keys json, held_keys bigint[]
) returns jsonb
language plpgsql as $$
declare
  originals constant text[] := string_to_array(joined_originals, E'\x1e', '');
  forwardings constant text[] := string_to_array(joined_forwardings, E'\x1e', '');
  received constant timestamptz[] := announce_publish(tenant_keys);
  -- Keys follow the order of acceptance, which is the order in which parked deliveries are admitted.
  keys constant bigint[] := array(select nextval('event_keys') from generate_series(1, cardinality(ids)));
  endpoint_keys constant integer[] := array(select distinct unnest(target_endpoints));
  stale constant integer[] := array(
    select tenant from (select distinct * from unnest(tenant_keys, routes_versions)) routed(tenant, version)
    where version <> (select routes_version from tenants where key = tenant));
  off integer[];
  in_order integer[];
  blocked_endpoints integer[];
  blocked_keys text[];
begin
  if stale <> '{}' then
    return jsonb_build_object('stale', stale);
  end if;

  -- An erasure removes held requests and then looks for events. So it either waits for this commit, or is seen here.
  if held_keys <> '{}' then
    if not held_keys <@ array(select key from held_requests where key = any(held_keys) order by key for key share) then
      return jsonb_build_object('unheld', true);
    end if;
  end if;

  -- Inserting in id order keeps two calls with the same ids from deadlocking.
  insert into events (key, tenant_key, received_at, occurred_at, id, type, ordering_key, subjects, client, changes, data,
    source_key, original, original_bytes, forwarding, fingerprint, traceparent, filtered_out)
  select keys[n], tenant_keys[n], received[n], occurred_ats[n], ids[n], types[n], ordering_keys[n],
    case when subject_lists[n] is not null then array(select json_array_elements_text(subject_lists[n])) end,
    clients[n], publish_events.changes[n],
    convert_from(substr(joined_data, coalesce(data_ends[n - 1], 0) + 1, data_ends[n] - coalesce(data_ends[n - 1], 0)), 'UTF8'),
    source_keys[n], originals[n], byte_originals[n], forwardings[n], fingerprints[n], traceparents[n], filtered_lists[n]::integer[]
  from (select n from generate_subscripts(ids, 1) n order by ids[n] collate "C", tenant_keys[n], source_keys[n]) places;

  if new_keys is not null then
    -- Its event may be an old one, which retention must not remove before it can see the key.
    -- The id is matched as a range for the reason given at `pinIndex`.
    insert into idempotency_keys (tenant_key, event_key, digest, outline, event_ids)
    select "tenantKey", event.key, digest, outline, "eventIds"
    from json_to_recordset(new_keys) given("tenantKey" integer, digest text, outline text, "eventIds" text[], "eventId" text),
      lateral (
        select key from events where id between "eventId" and "eventId" and tenant_key = "tenantKey" and source_key = 0
        order by id limit 1 for key share
      ) event
    order by digest, "tenantKey";
  end if;

  if cardinality(endpoint_keys) = 0 then
    return '{"off": [], "jobs": []}';
  end if;

  perform lock_tenants(array(select distinct tenant_keys[n] from unnest(target_events) n));
  select coalesce(array_agg(endpoint_key) filter (where not ordered), '{}'), array_agg(endpoint_key) filter (where ordered)
  into off, in_order from gates where endpoint_key = any(endpoint_keys) and (ordered or not active);

  if cardinality(off) > 0 then
    insert into missed_events (endpoint_key, event_key, received_at, noted_at, off_since)
    select endpoint, keys[n], received[n], clock_timestamp(), (select disabled_at from gates where endpoint_key = endpoint)
    from unnest(target_events, target_endpoints) target(n, endpoint) where endpoint = any(off);
  end if;

  with targets as materialized (
    select uuid_v7() as id, n, endpoint, case when endpoint = any(in_order) then ordering_keys[n] end as key
    from unnest(target_events, target_endpoints) target(n, endpoint) where endpoint <> all(off)
  ), logged as (
    insert into deliveries (id, event_key, received_at, created_at, tenant_key, endpoint_key, event_type)
    select id, keys[n], received[n], clock_timestamp(), tenant_keys[n], endpoint, types[n] from targets
  ), opened as (
    insert into open_deliveries (delivery_id, event_key, endpoint_key, ordering_key, stage)
    select id, keys[n], endpoint, key, case when key is null then 'parked' else 'blocked' end from targets
  )
  select array_agg(endpoint), array_agg(key) into blocked_endpoints, blocked_keys from targets where key is not null;
  -- Another publish may have drawn its keys later, and had the lock first.
  perform note_parked(endpoint_keys, array_fill(keys[1], array[cardinality(endpoint_keys)]));
  if blocked_keys is not null then
    perform unblock_keys(blocked_endpoints, blocked_keys);
  end if;

  return jsonb_build_object('off', off, 'jobs', admit_deliveries(endpoint_keys));
end $$;
