-- Moves due_floor up to the first thing that is due. A slow commit, or a clock that was set back, can put something
-- below it. So it is searched for from the very start again, at gaps that keep that to a small part of the time.
-- With no old snapshot open, that is at every sweep.
create function raise_due_floor() returns void
language plpgsql as $$
declare
  began constant timestamptz := clock_timestamp();
  floor constant timestamptz := due_floor();
  first_due constant timestamptz := least(now() - interval '{{DUE_FLOOR_MARGIN_MS}} ms',
    (select min(due_at) from open_deliveries where due_at >= floor), (select min(wake_at) from meters where wake_at >= floor));
begin
  update capacity
  set due_from = first_due, due_from_until = case when floor > '-infinity' then due_from_until
    else clock_timestamp() + least((clock_timestamp() - began) * {{WHOLE_SEARCH_GAP_FACTOR}}, '{{LONGEST_WHOLE_SEARCH_GAP_MS}} ms') end
  where id;
end $$;
