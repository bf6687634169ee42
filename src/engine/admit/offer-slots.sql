-- Offers the slots that have come free to the tenants that had reached their share, if that has grown by more than
-- `growth` times. Those with the fewest tickets come first, up to `most`. Returns the jobs. It passes over a tenant
-- that is locked, so the caller may hold any locks.
create function offer_slots(growth numeric, most integer) returns jsonb
language plpgsql as $$
declare
  shares constant capacity := (select c from capacity c where id);
  waiting constant integer[] := array(
    select tenant_key
    from (select *, sum(counted) over () - counted as others from busy_meters()) listed
    where at_share and tenant_share(shares, others) > counted * growth
    order by counted, tenant_key limit most);
begin
  if waiting = '{}' then
    return '[]';
  end if;
  return admit_deliveries('{}', tenant_keys => lock_free_tenants(waiting, false));
end $$;
