-- Replays a delivery (`afresh`), or brings a failed one's next attempt forward, which also ends a hold.
-- Returns the jobs, or `refused` with the status that stands in the way, `erased`, `ping`, `endpoint_deleted` or `not_found`.
create function resend_delivery(tenant integer, delivery uuid, afresh boolean) returns jsonb
language plpgsql as $$
declare
  endpoint constant integer := (select endpoint_key from deliveries where id = delivery and tenant_key + 0 = tenant);
  status_now text;
begin
  if endpoint is null then
    return '{"refused": "not_found"}';
  end if;
  if (select cause from deliveries where id = delivery) = 'ping' then
    return '{"refused": "ping"}';
  end if;
  perform lock_tenants(array[tenant]);
  if (select erased_at is not null from events where key = (select event_key from deliveries where id = delivery)) then
    return '{"refused": "erased"}';
  end if;
  if exists(select from endpoints where key = endpoint and deleted_at is not null) then
    return '{"refused": "endpoint_deleted"}';
  end if;

  -- Whoever else has locked the open row is claiming it.
  perform from open_deliveries where delivery_id = delivery and lease is null for update skip locked;
  if not found and exists(select from open_deliveries where delivery_id = delivery) then
    return '{"refused": "delivering"}';
  end if;

  if afresh then
    if restart_deliveries(array[delivery], 'replay', false) = '{}' then
      return '{"refused": "not_found"}';
    end if;
  else
    select status into status_now from deliveries where id = delivery;
    if status_now is distinct from 'failed' then
      return jsonb_build_object('refused', coalesce(status_now, 'not_found'));
    end if;
    update deliveries set next_attempt_at = least(next_attempt_at, now()) where id = delivery;
    update gates set held_until = null where endpoint_key = endpoint;
  end if;
  return jsonb_build_object('jobs', reschedule_deliveries(array[delivery]));
end $$;
