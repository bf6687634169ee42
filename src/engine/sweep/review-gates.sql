-- Recounts tickets where the books disagree, and admits where deliveries are parked although there is room: the
-- shares have grown, a hold has ended, or a wake-up job was lost. A tenant that is locked is left for the next sweep.
--
-- It looks at the gates that are busy or overdue. An idle gate needs nothing unless we have a fault, so those
-- are looked at in turn, a fixed number each time.
create function review_gates() returns jsonb
language plpgsql as $$
declare
  overdue constant timestamptz := now() - interval '{{SWEEP_EVERY_MS}} ms';
  shares constant capacity := (select c from capacity c where id);
  in_turn constant integer[] := array(
    select endpoint_key from gates where endpoint_key > shares.reviewed_key order by endpoint_key limit {{GATES_PER_SWEEP}});
  wanting integer[];
  miscounted integer[];
  unlisted integer[];
begin
  update capacity set reviewed_key = coalesce(in_turn[{{GATES_PER_SWEEP}}], 0) where id;
  with looked_at as materialized (
    select key, (g).tenant_key, ticketed, meter.tickets <> ticketed as is_miscounted,
      wake_at < overdue or (g).held_until <= now() or case
        when wake_at is not null or (select at_share and key = any(starved) from tenant_meter_of((g).tenant_key)) then false
        when (g).pinged and not (g).suspended then true
        when gate_room(g, meter.tickets, shares.endpoint_share) > 0 then (select true from parked_at(key, parked_from) limit 1)
      end as is_wanting
    from (
      select key, sum(ticketed) as ticketed from (
        select * from ticket_counts()
        union all select unnest(in_turn), 0
        union all select endpoint_key + 0, 0 from meters where wake_at >= due_floor() and wake_at < overdue
        union all select endpoint_key, 0 from gates where held_until <= now()
      ) candidates(key, ticketed) group by key
    ) counted, meter_of(key) meter, lateral (select g from gates g where endpoint_key = key limit 1) own
  ), owners as (
    select tenant_key, meter.counted, is_listed,
      has_miscounted or meter.tickets <> ticketed or (is_listed and meter.counted not in (0, ticketed)) as is_miscounted
    from (
      select tenant_key, sum(ticketed) as ticketed, bool_or(is_miscounted) as has_miscounted, bool_or(is_listed) as is_listed from (
        select tenant_key, ticketed, is_miscounted, false from looked_at
        union all select tenant_key, 0, false, true from busy_tenants where tenant_key > 0
      ) sums(tenant_key, ticketed, is_miscounted, is_listed) group by tenant_key
    ) counted, tenant_meter_of(tenant_key) meter
  )
  select array(select key from looked_at where is_wanting or is_miscounted), array(select tenant_key from owners where is_miscounted),
    array(select tenant_key from owners where is_listed and counted = 0)
  into wanting, miscounted, unlisted;

  wanting := lock_free_gates(wanting, true);
  perform end_waits(wanting);
  update gates set held_until = null where endpoint_key = any(wanting) and held_until + interval '0' <= now();
  miscounted := lock_free_tenants(miscounted, false);
  perform recount_tickets(tenant) from unnest(miscounted) tenant;
  unlisted := lock_free_tenants(unlisted, false);
  delete from busy_tenants where tenant_key = any(unlisted) and (select counted = 0 from tenant_meter_of(tenant_key));
  return admit_deliveries(wanting, tenant_keys => miscounted) || offer_slots(1, null);
end $$;
