-- What each endpoint is owed, what waits for it, and its tasks, in the order given. Each count has a budget for all
-- endpoints together. Once that is spent, an endpoint is counted only up to an equal part of it.
create function tally_endpoints(endpoint_keys integer[], all_missed boolean) returns jsonb
language plpgsql stable as $$
declare
  parts constant integer := cardinality(endpoint_keys);
  missed_left bigint := case when all_missed then 1e18 else {{MOST_COUNTED}} end;
  exhausted_left bigint := {{MOST_EXHAUSTED_COUNTED}};
  waiting_left bigint := {{MOST_COUNTED}};
  endpoint integer;
  missed bigint;
  exhausted record;
  waiting bigint;
  kinds text[];
  tallies jsonb[] := '{}';
begin
  foreach endpoint in array endpoint_keys loop
    missed_left := greatest(missed_left, {{MOST_COUNTED}} / parts + 1);
    exhausted_left := greatest(exhausted_left, {{MOST_EXHAUSTED_COUNTED}} / parts + 1);
    waiting_left := greatest(waiting_left, {{MOST_COUNTED}} / parts + 1);

    select count(*) into missed from (select from missed_events where endpoint_key = endpoint limit missed_left) few;
    select count(*) as deliveries, count(distinct event_key) as events into exhausted
    from (select event_key from owed_deliveries(endpoint) order by abandoned_at limit exhausted_left) few;
    select count(*) into waiting
    from (select from open_deliveries where endpoint_key = endpoint and lease is null limit waiting_left) few;
    kinds := array(select kind from endpoint_tasks where endpoint_key = endpoint);

    missed_left := missed_left - missed;
    exhausted_left := exhausted_left - exhausted.deliveries;
    waiting_left := waiting_left - waiting;
    tallies := tallies || jsonb_build_object(
      'missedEvents', missed, 'exhaustedEvents', exhausted.events, 'waitingDeliveries', waiting,
      'cappedCounts', array_remove(array[
        case when missed_left = 0 then 'missedEvents' end, case when exhausted_left = 0 then 'exhaustedEvents' end,
        case when waiting_left = 0 then 'waitingDeliveries' end], null),
      'owedSince', case when missed + exhausted.events > 0 then first_owed_at(endpoint) end,
      'recovering', kinds && '{recover,outage}', 'replaying', 'replay' = any(kinds));
  end loop;
  return to_jsonb(tallies);
end $$;
