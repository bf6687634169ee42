-- The deliveries that are parked at an endpoint, pings aside, given its meter's `parked_from`. Starting there skips the
-- index entries of all that have been admitted, which stay while a snapshot is open.
create function parked_at(endpoint integer, parked_from bigint) returns table (delivery_id uuid, event_key bigint)
language sql stable as $$
  select delivery_id, event_key from open_deliveries
  where endpoint_key = endpoint and stage = 'parked' and event_key >= parked_from and ordering_key is distinct from ping_key()
$$;
