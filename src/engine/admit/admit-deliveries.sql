-- Gives tickets to the oldest parked deliveries of these endpoints, as far as there is room, and returns their
-- jobs. Whatever parks a delivery or frees a ticket ends here, and nothing else issues one or lists a busy tenant.
-- With `probing`, an endpoint whose probe is due gets its ticket too. `tenant_keys` adds tenants that only
-- have their starved gates served.
create function admit_deliveries(endpoint_keys integer[], probing boolean default false, tenant_keys integer[] default '{}')
returns jsonb
language plpgsql as $$
declare
  clock constant timestamptz := clock_timestamp();
  shares capacity;
  busy bigint;
  busy_before bigint;
  tenants_at_share integer;
  tenant record;
  gate record;
  probe record;
  rate record;
  tickets_out integer;
  share integer;
  pings uuid[];
  issued uuid[];
  ticketed uuid[] := '{}';
  served integer[] := '{}';
  served_counts integer[] := '{}';
  denied integer[] := '{}';
  jobs jsonb := '[]';
begin
  select * into shares from capacity where id;
  -- The condition has them read by index, which stays quick if a long transaction bloats the table.
  select coalesce(sum(tickets), 0), count(*) filter (where at_share) into busy, tenants_at_share
  from busy_tenants where tenant_key > 0;
  busy_before := busy;

  for tenant in
    select * from (
      select key, array_agg(endpoint_key) as named, (select coalesce(sum(tickets), 0) from gates where tenant_key = key) as tickets,
        coalesce((select tickets from busy_tenants where tenant_key = key), 0) as listed
      from (
        select tenant_key + 0 as key, endpoint_key from gates where endpoint_key = any(endpoint_keys)
        union all select unnest(tenant_keys), null
      ) asked group by key
    ) owners
    -- Others' probes would shrink a full tenant's share, and shut out its own. Otherwise the fewest tickets go first.
    order by case when probing then -tickets else tickets end, key
  loop
    tickets_out := tenant.tickets;
    share := tenant_share(shares, busy - tenant.listed);

    -- A gate that its tenant's share kept waiting is starved, and any ticket that the tenant frees may go to it.
    for gate in
      select endpoint_key as key, starved_at, rate_limit, pinged, gate_room(g, shares.endpoint_share) as room,
        probing and probe_at <= clock and tickets = 0 and gate_allows(g, true) as is_probed
      from gates g
      where (tickets_out < share or probing) and tenant_key = tenant.key
        and (starved_at is not null or endpoint_key + 0 = any(tenant.named))
      order by tickets, starved_at, endpoint_key + 0
    loop
      if gate.is_probed then
        -- A tenant's backlog fills its share at once, so probes may go a little past that.
        continue when tickets_out >= least(shares.tenant_share, share + shares.least_share);
        probe := open_probe(gate.key);
        issued := probe.ids;
        jobs := jobs || probe.jobs;
      else
        continue when tickets_out >= share;
        pings := '{}';
        if gate.pinged then
          pings := next_ping(gate.key);
        end if;
        issued := array(
          select delivery_id from open_deliveries
          where endpoint_key = gate.key and stage = 'parked' and ordering_key is distinct from ping_key()
          order by event_key limit greatest(0, least(gate.room, share - tickets_out) - cardinality(pings)));
        if gate.rate_limit is not null and issued <> '{}' then
          rate := spend_rate(gate.key, cardinality(issued));
          issued := issued[:rate.allowed];
          jobs := jobs || rate.jobs;
        end if;
        issued := issued || pings;
      end if;
      continue when issued = '{}' and gate.starved_at is null;

      ticketed := ticketed || issued;
      served := served || gate.key;
      served_counts := served_counts || cardinality(issued);
      tickets_out := tickets_out + cardinality(issued);
      if tickets_out = share then
        denied := denied || gate.key;
      end if;
    end loop;
    if tickets_out >= share then
      denied := denied || tenant.named;
    end if;

    -- A tenant with a lone event or two is spared this write. The slots that are kept free are for such tenants.
    if tickets_out >= shares.least_share then
      insert into busy_tenants values (tenant.key, tickets_out, tickets_out >= share)
      on conflict (tenant_key) do update set tickets = excluded.tickets, at_share = excluded.at_share;
      busy := busy + tickets_out - tenant.listed;
    elsif tenant.listed > 0 then
      delete from busy_tenants where tenant_key = tenant.key;
      busy := busy - tenant.listed;
    end if;
  end loop;

  if served <> '{}' then
    update gates set tickets = tickets + count, starved_at = null
    from unnest(served, served_counts) served(key, count) where endpoint_key = key;
    -- Jobs go endpoint by endpoint. In the order of their events, a page's deliveries would all be recorded in
    -- one commit, and the page has room to update only a fifth of them in place.
    with issued as (
      update open_deliveries o
      set stage = 'ticketed', due_at = clock, job_number = coalesce(job_number, nextval('work_numbers'))
      where delivery_id = any(ticketed)
      returning endpoint_key, event_key, o
    )
    select jobs || coalesce(jsonb_agg(job order by endpoint_key, event_key), '[]') into jobs
    from issued, delivery_job(o) job;
  end if;
  if denied <> '{}' then
    update gates g set starved_at = clock
    where endpoint_key = any(denied) and starved_at is null and (gate_room(g, shares.endpoint_share) > 0 or pinged)
      and (select true from open_deliveries where endpoint_key = g.endpoint_key and stage = 'parked' limit 1);
  end if;
  if busy < busy_before and tenants_at_share > 0 then
    jobs := jobs || offer_slots({{SHARE_GROWTH_TO_OFFER}}, {{TENANTS_OFFERED}});
  end if;
  return jobs;
end $$;
