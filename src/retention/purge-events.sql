-- Removes one batch of a tenant's events from before `cutoff`, with their deliveries and attempts, and spares
-- those with an unfinished delivery. An endpoint that had missed one has it counted as expired.
-- Returns the counts, and `last`: where the next batch starts, or null.
create function purge_events(tenant integer, cutoff timestamptz, after_time timestamptz, after_key bigint, batch_size integer)
returns jsonb
language plpgsql as $$
declare
  keys bigint[];
  -- A locked row stays where it is, so it can be removed without a second look in the index.
  addresses tid[];
  times timestamptz[];
  pings bigint[];
  last jsonb;
  unfinished bigint[];
  delivery_ids uuid[];
  attempt_count integer;
begin
  select coalesce(array_agg(key), '{}'), array_agg(ctid), array_agg(received_at), coalesce(array_agg(key) filter (where ping), '{}')
  into keys, addresses, times, pings
  from (
    select key, ctid, received_at, ping from events
    where tenant_key = tenant and received_at < cutoff and (received_at, key) > (after_time, after_key)
    order by received_at, key limit batch_size for update skip locked
  ) expired;
  last := case when keys <> '{}' then jsonb_build_array(times[cardinality(keys)], keys[cardinality(keys)]) end;

  -- Whatever opens a delivery of a stored event locks the event first, so this look, with a fresh snapshot, is final.
  unfinished := array(
    select distinct event_key from deliveries d
    where event_key = any(keys) and status <> 'delivered' and (select true from open_deliveries where delivery_id = d.id));
  if unfinished <> '{}' then
    select coalesce(array_agg(key), '{}'), array_agg(address), array_agg(at) into keys, addresses, times
    from unnest(keys, addresses, times) locked(key, address, at) where key not in (select unnest(unfinished));
  end if;
  -- A reader of the feed loses nothing with a ping.
  perform note_purge(tenant, at, key)
  from (select * from unnest(times, keys) gone(at, key) where key <> all(pings) order by at desc, key desc limit 1) newest;

  with removed as (delete from deliveries where event_key = any(keys) returning id)
  select array(select id from removed) into delivery_ids;
  with removed as (delete from attempts where delivery_id = any(delivery_ids) returning endpoint_key, template_digest),
  noted as (
    insert into templates_to_review
    select distinct * from removed where template_digest is not null order by 1, 2
    -- This locks a note that is there, so no review takes it before these attempts are gone.
    on conflict (endpoint_key, digest) do update set digest = excluded.digest where false
  )
  select count(*) into attempt_count from removed;
  with expired as (delete from missed_events where event_key = any(keys) returning endpoint_key)
  insert into expired_events as known
  select * from (select endpoint_key, count(*) from expired group by 1) counted
  where (select deleted_at is null from endpoints where key = endpoint_key)
  on conflict (endpoint_key) do update set count = known.count + excluded.count;
  delete from events where ctid = any(addresses);
  perform purge_idempotency_keys(keys);

  return jsonb_build_object(
    'events', cardinality(keys), 'deliveries', cardinality(delivery_ids), 'attempts', attempt_count,
    'spared', cardinality(unfinished), 'last', last);
end $$;
