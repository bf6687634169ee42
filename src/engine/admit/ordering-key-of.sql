-- The key that orders an event's delivery to an endpoint: null unless the endpoint is ordered, or the event is a ping.
create function ordering_key_of(endpoint integer, event bigint) returns text
language plpgsql stable as $$
begin
  return (
    select case when ping then ping_key() when (select ordered from gates where endpoint_key = endpoint) then ordering_key end
    from events where key = event);
end $$;
