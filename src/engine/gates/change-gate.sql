-- Applies the settings that are not null, and returns the jobs. `rate_limit` counts only with `sets_rate`, since
-- null takes the limit away. Returns null, and changes nothing, if too much waits to be put in order.
create function change_gate(
  endpoint integer, active boolean, paused boolean, auto_resume boolean, ordered boolean, max_concurrency integer,
  sets_rate boolean, rate_limit double precision
) returns jsonb
language plpgsql as $$
declare
  before gates;
  to_order uuid[];
  jobs jsonb := '[]';
begin
  perform lock_tenants(tenants_of(array[endpoint]));
  select * into before from gates where endpoint_key = endpoint;
  if ordered and not before.ordered then
    to_order := array(select delivery_id from open_deliveries where endpoint_key = endpoint limit {{MOST_TO_ORDER}} + 1);
    if cardinality(to_order) > {{MOST_TO_ORDER}} then
      return null;
    end if;
  end if;
  if not sets_rate then
    rate_limit := before.rate_limit;
  end if;

  update gates g
  set paused = coalesce(change_gate.paused, g.paused), auto_resume = coalesce(change_gate.auto_resume, g.auto_resume),
    paused_at = case when not coalesce(change_gate.paused, g.paused) then null when g.paused then g.paused_at else now() end,
    ordered = coalesce(change_gate.ordered, g.ordered),
    max_concurrency = coalesce(change_gate.max_concurrency, g.max_concurrency), rate_limit = change_gate.rate_limit
  where endpoint_key = endpoint;
  update meters
  set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, next_start_at = case when rate_limit = before.rate_limit then next_start_at end, wake_at = null
  where ctid = (select place from meter_of(endpoint));
  if active then
    perform switch_on(endpoint);
  elsif not active then
    perform switch_off(endpoint, 'It was switched off by hand.', 'owner');
  end if;
  if to_order is not null then
    jobs := put_in_order(endpoint, to_order);
  end if;
  return jobs || admit_deliveries(array[endpoint]);
end $$;
