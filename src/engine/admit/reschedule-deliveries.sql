-- Takes from these deliveries any ticket, lease and job, and has each wait as its own row now says: not at
-- all, behind its ordering key, until next_attempt_at, or for a ticket. The caller holds the tenants' locks
-- and the open rows'.
create function reschedule_deliveries(ids uuid[]) returns jsonb
language plpgsql as $$
declare
  ticket_holders integer[];
  unordered uuid[];
  endpoint_keys integer[];
  ordering_keys text[];
  jobs jsonb;
begin
  -- Every way back to waiting leads through here, so this is where an erased event's delivery ends.
  update deliveries d
  set status = 'abandoned', abandoned_at = clock_timestamp(), abandoned_on_purpose = true, next_attempt_at = null
  where id = any(ids) and status in ('pending', 'failed')
    and (select true from events where key = d.event_key and erased_at is not null);

  with withdrawn as (
    delete from open_deliveries o where delivery_id = any(ids) returning endpoint_key, ordering_key, stage, cancellation(o) as job
  )
  select array_agg(endpoint_key) filter (where stage = 'ticketed'), array_agg(endpoint_key), array_agg(ordering_key),
    coalesce(jsonb_agg(job) filter (where job is not null), '[]')
  into ticket_holders, endpoint_keys, ordering_keys, jobs from withdrawn;
  perform return_tickets(ticket_holders);

  with opened as (
    insert into open_deliveries (delivery_id, event_key, endpoint_key, ordering_key, stage)
    select id, event_key, endpoint_key, key, 'blocked' from deliveries, ordering_key_of(endpoint_key, event_key) key
    where id = any(ids) and status in ('pending', 'failed')
    returning delivery_id, endpoint_key, ordering_key
  )
  select array_agg(delivery_id) filter (where ordering_key is null),
    endpoint_keys || array_agg(endpoint_key), ordering_keys || array_agg(ordering_key collate "default")
  into unordered, endpoint_keys, ordering_keys from opened;

  jobs := jobs || place_deliveries(unordered);
  jobs := jobs || unblock_keys(endpoint_keys, ordering_keys);
  return jobs || admit_deliveries(array(select distinct unnest(endpoint_keys)));
end $$;
