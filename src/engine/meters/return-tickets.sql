-- Takes back one ticket for each element, and notes the time of a success for those that `succeeded`.
create function return_tickets(endpoint_keys integer[], succeeded integer[] default '{}') returns void
language plpgsql as $$
begin
  with returned as (
    update meters
    set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, tickets = meters.tickets - count,
      last_success_at = case when key = any(succeeded) then now() else meters.last_success_at end
    from (select key, count(*) from unnest(endpoint_keys) key group by key) given, meter_of(key) meter
    where meters.ctid = meter.place
    returning (select tenant_key from gates where endpoint_key = key) as tenant, count
  )
  update tenant_meters set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, tickets = tenant_meters.tickets - count
  from (select tenant, sum(count) as count from returned group by tenant) given, tenant_meter_of(tenant) meter
  where tenant_meters.ctid = meter.place;
end $$;
