-- Whether an endpoint may be sent to at all just now: as usual, with a probe while it is off, or with a ping, which
-- its ordering key tells and only a suspension stops.
create function gate_allows(gate gates, probe boolean, ordering_key text default null) returns boolean
language sql stable as $$
  select not gate.suspended and (ordering_key is not distinct from ping_key() or (
    (gate.active or (probe and gate.auto_resume and gate.probe_until is not null))
    and not gate.paused and (gate.held_until > now()) is not true))
$$;
