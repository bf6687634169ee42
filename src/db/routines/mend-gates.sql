-- Recounts tickets where a gate disagrees with its deliveries, and admits where deliveries are parked
-- although there is room: the shares have grown, or a wake-up job was lost.
create function mend_gates() returns jsonb
language plpgsql as $$
declare
  share constant integer := (select endpoint_share from capacity where id);
  miscounted integer[];
  stuck integer[];
begin
  select array_agg(endpoint_key) into miscounted from (
    select endpoint_key from (
      select endpoint_key, tickets from gates where tickets <> 0
      union all
      select endpoint_key, -1 from open_deliveries where due_at <= now() + interval '1 s' and stage || '' = 'ticketed'
    ) both_counts
    group by endpoint_key having sum(tickets) <> 0
  ) differing;

  -- One index lookup for each endpoint with open deliveries, however many it has.
  with recursive busy(key) as (
    select min(endpoint_key) from open_deliveries
    union all
    select (select min(endpoint_key) from open_deliveries where endpoint_key > key) from busy where key is not null
  )
  select array_agg(key) into stuck from busy
  where (select gate_room(g, share) > 0 and (wake_at is null or wake_at < now() - interval '1 s') from gates g where endpoint_key = key)
    and (select true from open_deliveries where endpoint_key = key and stage = 'parked' limit 1);

  if miscounted is null and stuck is null then
    return '[]';
  end if;
  perform lock_tenants(miscounted || stuck);
  update gates g
  set tickets = (select count(*) from open_deliveries where endpoint_key = g.endpoint_key and stage = 'ticketed')
  where endpoint_key = any(miscounted);
  return wake_endpoints(miscounted || stuck);
end $$;
