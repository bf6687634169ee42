-- The longest that any delivery is waiting on us: its endpoint would take it, and it has a ticket that no worker
-- has claimed, a retry that is due, a lease that has run out, or a turn under a rate limit that has come. Each of
-- these starts by the clock alone, so the age rises even while no worker runs.
create function oldest_due_seconds() returns double precision
language plpgsql as $$
begin
  return greatest(0, date_part('epoch', now() - least(
    (select coalesce(lease_until, due_at) from open_deliveries o
     where due_at >= due_floor() and due_at < now() and (lease is null or lease_until < now())
       and (select gate_allows(g, o.probe, o.ordering_key) from gates g where endpoint_key = o.endpoint_key)
     order by due_at limit 1),
    (select min(greatest(wake_at, next_start_at)) from meters m
     where wake_at >= due_floor() and wake_at < now()
       and (select gate_room(g, m.tickets, (select endpoint_share from capacity where id)) > 0 and g.endpoint_key <> all(starved)
            from gates g, tenant_meter_of(g.tenant_key) where endpoint_key = m.endpoint_key)
       and (select true from parked_at(m.endpoint_key, m.parked_from) order by event_key limit 1)))));
end $$;
