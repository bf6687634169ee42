create function write_tenant_meter(tenant integer, now_tickets integer, now_counted integer, now_at_share boolean, now_starved integer[])
returns void
language plpgsql as $$
begin
  update tenant_meters
  set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, tickets = now_tickets, counted = now_counted, at_share = now_at_share, starved = now_starved
  where ctid = (select place from tenant_meter_of(tenant));
  if not found then
    insert into tenant_meters (tenant_key, tickets, counted, at_share, starved)
    values (tenant, now_tickets, now_counted, now_at_share, now_starved);
  end if;
end $$;
