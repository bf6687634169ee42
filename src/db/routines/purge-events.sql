-- Removes one batch of a tenant's events from before `cutoff`, with their deliveries and attempts, and spares
-- those with an unfinished delivery. Returns the counts, and `last`: where the next batch starts, or null.
create function purge_events(tenant integer, cutoff timestamptz, after_time timestamptz, after_key bigint, batch_size integer)
returns jsonb
language plpgsql as $$
declare
  keys bigint[];
  last jsonb;
  delivery_ids uuid[];
  attempt_count integer;
begin
  select array_agg(key), (array_agg(jsonb_build_array(received_at, key) order by received_at desc, key desc))[1]
  into keys, last
  from (
    select key, received_at from events
    where tenant_key = tenant and received_at < cutoff and (received_at, key) > (after_time, after_key)
    order by received_at, key limit batch_size
  ) expired;

  -- Whatever opens a delivery of a stored event locks the event first. So once these are locked, a second
  -- look, with a fresh snapshot, is final. The first spares events that wait for long the cost of a lock.
  keys := array(select key from events where key = any(settled_events(keys)) for update skip locked);
  keys := settled_events(keys);
  perform note_purge(tenant, keys);

  with removed as (delete from deliveries where event_key = any(keys) returning id)
  select array(select id from removed) into delivery_ids;
  delete from attempts where delivery_id = any(delivery_ids);
  get diagnostics attempt_count = row_count;
  delete from missed_events where event_key = any(keys);
  delete from events where key = any(keys);

  return jsonb_build_object(
    'events', cardinality(keys), 'deliveries', cardinality(delivery_ids), 'attempts', attempt_count, 'last', last);
end $$;
