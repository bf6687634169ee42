-- The ping that may have a ticket now, if any, leaving aside its tenant's share. It passes the backlog, the window
-- and the rate limit. When none is open, the gate forgets that it was pinged.
create function next_ping(endpoint integer) returns uuid[]
language plpgsql as $$
declare
  first record;
begin
  select delivery_id, stage into first from open_deliveries where endpoint_key = endpoint and ordering_key = ping_key()
  order by stage = 'blocked', event_key limit 1;
  if not found then
    update gates set pinged = false where endpoint_key = endpoint;
  end if;
  return array(
    select first.delivery_id from gates g
    where endpoint_key = endpoint and first.stage = 'parked' and (select tickets from meter_of(endpoint)) < max_concurrency
      and gate_allows(g, false, ping_key()));
end $$;
