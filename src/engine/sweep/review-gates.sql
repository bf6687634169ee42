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
  mislisted integer[];
  jobs jsonb;
begin
  update capacity set reviewed_key = coalesce(in_turn[{{GATES_PER_SWEEP}}], 0) where id;
  wanting := lock_free_gates(array(
    select key
    from (
      select key, sum(ticketed) as ticketed from (
        select * from ticket_counts()
        union all select unnest(in_turn), 0
        union all select endpoint_key, 0 from gates where wake_at < overdue
        union all select endpoint_key, 0 from gates where held_until <= now()
      ) candidates(key, ticketed) group by key
    ) counted
    where (
      select tickets <> ticketed or wake_at < overdue or held_until <= now() or case
        when wake_at is null and (gate_room(g, shares.endpoint_share) > 0 or (pinged and not suspended))
          and (starved_at is null or (select at_share from busy_tenants where tenant_key = g.tenant_key) is not true)
        then (select true from open_deliveries where endpoint_key = key and stage = 'parked' limit 1) end
      from gates g where endpoint_key = key)), true);
  update gates g
  set tickets = (select count(*) from open_deliveries where endpoint_key = g.endpoint_key and stage = 'ticketed'), wake_at = null,
    held_until = case when held_until > now() then held_until end
  where endpoint_key = any(wanting);

  mislisted := lock_free_tenants(array(
    select tenant_key from busy_tenants listed
    where tenant_key > 0 and tickets <> (select coalesce(sum(tickets), 0) from gates where tenant_key = listed.tenant_key)), false);
  jobs := admit_deliveries(wanting, tenant_keys => mislisted);
  return jobs || offer_slots(1, null);
end $$;
