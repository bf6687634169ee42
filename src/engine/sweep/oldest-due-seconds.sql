-- The longest that any delivery is waiting on us: its endpoint would take it, and it has a ticket that no worker
-- has claimed, a retry that is due, a lease that has run out, or a turn under a rate limit that has come. Each of
-- these starts by the clock alone, so the age rises even while no worker runs.
create function oldest_due_seconds() returns double precision
language plpgsql as $$
begin
  return greatest(0, date_part('epoch', now() - least(
    (select coalesce(lease_until, due_at) from open_deliveries o
     where due_at < now() and (lease is null or lease_until < now())
       and (select gate_allows(g, o.probe, o.ordering_key) from gates g where endpoint_key = o.endpoint_key)
     order by due_at limit 1),
    (select min(greatest(wake_at, next_start_at)) from gates g
     where wake_at < now() and gate_room(g, (select endpoint_share from capacity where id)) > 0 and starved_at is null
       and (select true from open_deliveries where endpoint_key = g.endpoint_key and stage = 'parked'
            order by event_key limit 1)))));
end $$;
