-- Queues one stored event for one endpoint. Returns the delivery and its jobs, or `refused` with `erased`, `ping`,
-- or `not_found` if either has just gone.
create function send_event(endpoint integer, event bigint, begun_by text) returns jsonb
language plpgsql as $$
declare
  obstacle text;
  ids uuid[];
begin
  perform lock_tenants(tenants_of(array[endpoint]));
  select case when erased_at is not null then 'erased' when ping then 'ping' end into obstacle from events where key = event;
  if obstacle is null and exists(select from endpoints where key = endpoint and deleted_at is null) then
    ids := create_deliveries(endpoint, array[event], begun_by);
  end if;
  if ids <> '{}' then
    return jsonb_build_object('deliveryId', ids[1], 'jobs', reschedule_deliveries(ids));
  end if;
  return jsonb_build_object('refused', coalesce(obstacle, 'not_found'));
end $$;
