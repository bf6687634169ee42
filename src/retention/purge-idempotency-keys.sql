-- For events that have just been removed. An idempotency key that hung on one of them moves to another of its
-- events, and goes if none is left. The caller's note_purge keeps a second purge from removing that other meanwhile.
-- The id is matched as a range for the reason given at `pinIndex`.
create function purge_idempotency_keys(event_keys bigint[]) returns void
language plpgsql as $$
begin
  with loose as (delete from idempotency_keys where event_key = any(event_keys) returning *)
  insert into idempotency_keys (tenant_key, event_key, digest, outline, event_ids)
  select tenant_key, kept.key, digest, outline, event_ids from loose, lateral (
    select found.key from unnest(event_ids) given(id), lateral (
      select key from events where id between given.id and given.id and tenant_key = loose.tenant_key and source_key = 0
      order by id limit 1
    ) found
    order by found.key desc limit 1
  ) kept;
end $$;
