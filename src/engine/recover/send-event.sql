-- Queues one stored event for one endpoint. Returns null if either has just gone, or the event is erased.
create function send_event(endpoint integer, event bigint) returns jsonb
language plpgsql as $$
declare
  ids uuid[];
begin
  perform lock_tenants(tenants_of(array[endpoint]));
  if exists(select from endpoints where key = endpoint and deleted_at is null) then
    ids := create_deliveries(endpoint, array[event], 'send');
  end if;
  return case when ids <> '{}' then jsonb_build_object('deliveryId', ids[1], 'jobs', reschedule_deliveries(ids)) end;
end $$;
