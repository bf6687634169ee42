-- A time before which no open delivery and no wake-up is due. A search by time starts here, and so skips the index
-- entries of all that have finished, which stay while a snapshot is open.
create function due_floor() returns timestamptz
language plpgsql stable as $$
begin
  -- One that seems to be good for longer than any can be was found before the clock was set back.
  return coalesce((
    select due_from from capacity
    where id and due_from_until between now() and clock_timestamp() + interval '{{LONGEST_WHOLE_SEARCH_GAP_MS}} ms'), '-infinity');
end $$;
