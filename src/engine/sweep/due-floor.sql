-- A time before which no open delivery and no wake-up is due. A search by time starts here, and so skips the index
-- entries of all that have finished, which stay while a snapshot is open.
create function due_floor() returns timestamptz
language plpgsql stable as $$
begin
  return coalesce((select due_from from capacity where id and now() < due_from_until), '-infinity');
end $$;
