-- The ordering key of an open ping, which no publisher can give. So an endpoint's pings go one at a time, and the
-- next is found behind any backlog.
create function ping_key() returns text
language sql immutable as $$
  select ''::text
$$;
