-- Whatever parks deliveries names them here, or admission may start looking after them.
create function note_parked(endpoint_keys integer[], event_keys bigint[]) returns void
language plpgsql as $$
begin
  update meters set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, parked_from = oldest
  from (select key, min(event) as oldest from unnest(endpoint_keys, event_keys) parked(key, event) group by key) parked, meter_of(key) meter
  where meter.parked_from > oldest and meters.ctid = meter.place;
end $$;
