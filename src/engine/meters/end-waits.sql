-- Forgets that these endpoints wait for a wake-up job, so that admission asks for a new one if it needs one.
create function end_waits(endpoint_keys integer[]) returns void
language plpgsql as $$
begin
  update meters set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, wake_at = null
  where ctid = any(array(select place from unnest(endpoint_keys) key, meter_of(key) meter where meter.wake_at is not null));
end $$;
