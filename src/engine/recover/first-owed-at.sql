-- Since when an endpoint has been owed an event, or null if it is owed none.
create function first_owed_at(endpoint integer) returns timestamptz
language plpgsql stable as $$
begin
  return least(
    (select noted_at from missed_events where endpoint_key between endpoint and endpoint order by endpoint_key, event_key limit 1),
    (select abandoned_at from owed_deliveries(endpoint) order by abandoned_at limit 1));
end $$;
