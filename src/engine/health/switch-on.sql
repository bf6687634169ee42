-- The caller admits the endpoint's deliveries afterwards.
create function switch_on(endpoint integer) returns void
language plpgsql as $$
begin
  update gates
  set active = true, epoch = epoch + (not active)::integer, failures = 0,
    disabled_by = null, disabled_at = null, disabled_reason = null, probe_at = null, probe_until = null
  where endpoint_key = endpoint;
end $$;
