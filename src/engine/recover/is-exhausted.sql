-- Whether a delivery ran out of attempts. This is the condition of the index deliveries_exhausted.
create function is_exhausted(delivery deliveries) returns boolean
language sql immutable as $$
  select delivery.bad_status = 'abandoned' and not delivery.abandoned_on_purpose and delivery.cause is distinct from 'ping'
$$;
