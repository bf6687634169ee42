-- An endpoint's exhausted deliveries whose events no other delivery has brought, or may yet bring. As a table, it
-- is planned with the statement that calls it, which orders by abandoned_at to read it by its own index.
create function owed_deliveries(endpoint integer) returns setof deliveries
language sql stable as $$
  select * from deliveries d where endpoint_key = endpoint and is_exhausted(d) and is_only_abandoned(endpoint, event_key)
$$;
