-- The tenants whose tickets count against others' shares, as their last admissions left them.
-- The condition has the list read by index, which stays quick if a long transaction bloats the table.
create function busy_meters() returns table (tenant_key integer, counted integer, at_share boolean)
language sql stable as $$
  select listed.tenant_key, meter.counted, meter.at_share from busy_tenants listed, tenant_meter_of(listed.tenant_key) meter
  where listed.tenant_key > 0 and meter.counted > 0
$$;
