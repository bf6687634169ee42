-- How many more tickets an endpoint may have beside those that it has, leaving aside its rate and its tenant's share.
create function gate_room(gate gates, tickets integer, endpoint_share integer) returns integer
language sql stable as $$
  select case when gate_allows(gate, false)
    then greatest(0, least(gate.window_size, gate.max_concurrency, endpoint_share) - tickets)
    else 0 end
$$;
