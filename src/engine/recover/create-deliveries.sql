-- Makes deliveries of stored events for one endpoint, which no longer counts them as missed, and returns
-- their ids. The caller schedules them.
create function create_deliveries(endpoint integer, event_keys bigint[], begun_by text) returns uuid[]
language plpgsql as $$
declare
  ids uuid[];
begin
  -- The lock keeps the purge away from these events. One that it got to first, or an erased one, is left out.
  with created as (
    insert into deliveries (id, event_key, received_at, created_at, tenant_key, endpoint_key, event_type, cause)
    select uuid_v7(), key, received_at, clock_timestamp(), tenant_key, endpoint, type, begun_by
    from (
      select key, received_at, tenant_key, type from events where key = any(event_keys) and erased_at is null
      order by key for key share
    ) kept
    returning id
  )
  select array(select id from created) into ids;
  delete from missed_events where endpoint_key = endpoint and event_key = any(event_keys);
  return ids;
end $$;
