-- Looks at these endpoints' parked deliveries again, because their next start is due. An endpoint whose tenant is
-- locked is left to the sweep.
create function wake_endpoints(endpoint_keys integer[]) returns jsonb
language plpgsql as $$
declare
  locked constant integer[] := lock_free_gates(endpoint_keys, true);
begin
  perform end_waits(locked);
  return admit_deliveries(locked);
end $$;
