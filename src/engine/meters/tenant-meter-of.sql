-- A tenant's meter, found as meter_of finds an endpoint's. Until it is first written, it has no `place` and reads zero.
create function tenant_meter_of(tenant integer)
returns table (place tid, tickets integer, counted integer, at_share boolean, starved integer[])
language sql stable as $$
  select newest.place, coalesce(newest.tickets, 0), coalesce(newest.counted, 0), newest.at_share is true, coalesce(newest.starved, '{}')
  from (select) always left join (
    select ctid as place, * from tenant_meters where tenant_key = tenant order by era desc limit 1) newest on true
$$;
