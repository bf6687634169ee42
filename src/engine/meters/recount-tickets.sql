-- Sets a tenant's meter, and its endpoints', by the deliveries that hold tickets. The caller admits afterwards.
create function recount_tickets(tenant integer) returns void
language plpgsql as $$
declare
  total integer;
begin
  with found as materialized (
    select place, meter.tickets as metered,
      (select count(*) from open_deliveries where endpoint_key = g.endpoint_key and stage = 'ticketed') as ticketed
    from gates g, meter_of(g.endpoint_key) meter where tenant_key = tenant
  ), mended as (
    update meters set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, tickets = ticketed from found where meters.ctid = place and metered <> ticketed
  )
  select coalesce(sum(ticketed), 0) into total from found;
  perform write_tenant_meter(tenant, total, counted, at_share, starved) from tenant_meter_of(tenant);
end $$;
