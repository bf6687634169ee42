-- Makes a ping of an event that this transaction has stored, and queues it for the endpoint. Returns the delivery
-- and its jobs, or `refused` with `suspended` or `not_found`.
create function send_ping(endpoint integer, event_id text) returns jsonb
language plpgsql as $$
declare
  gate gates;
  event bigint;
  ids uuid[];
begin
  perform lock_tenants(tenants_of(array[endpoint]));
  select * into gate from gates where endpoint_key = (select key from endpoints where key = endpoint and deleted_at is null);
  if not found or gate.suspended then
    return jsonb_build_object('refused', case when found then 'suspended' else 'not_found' end);
  end if;

  update events set ping = true where id = event_id collate "C" and tenant_key + 0 = gate.tenant_key and source_key + 0 = 0
  returning key into event;
  ids := create_deliveries(endpoint, array[event], 'ping');
  -- If it fails it is given up, so no probe, mail or automatic recovery takes it for trouble.
  update deliveries set abandoned_on_purpose = true where id = ids[1];
  update gates set pinged = true where endpoint_key = endpoint;
  return jsonb_build_object('deliveryId', ids[1], 'jobs', reschedule_deliveries(ids));
end $$;
