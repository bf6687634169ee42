-- Notes how far into a tenant's feed the removal of these events reaches. Call it before they are removed.
-- One mark wouldn't do: a spared event lies behind it, and a reader may start there, or lose that event later.
create function note_purge(tenant integer, keys bigint[]) returns void
language plpgsql as $$
declare
  last record;
  next_number bigint;
begin
  select received_at, key into last from events where key = any(keys) order by received_at desc, key desc limit 1;
  if not found then
    return;
  end if;
  -- Numbers must follow the order of commits.
  perform pg_advisory_xact_lock(hashtext('hookwright purge'), tenant);
  select coalesce(max(number), 0) + 1 into next_number from feed_purges where tenant_key = tenant;
  delete from feed_purges where tenant_key = tenant and (received_at, event_key) <= (last.received_at, last.key);
  insert into feed_purges (tenant_key, number, received_at, event_key)
  select key, next_number, last.received_at, last.key from tenants where key = tenant for key share;
end $$;
