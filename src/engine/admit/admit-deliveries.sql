-- Gives tickets to the oldest parked deliveries of these endpoints, as far as there is room, and returns their
-- jobs. Whatever parks a delivery or frees a ticket ends here, and nothing else issues one or lists a busy tenant.
-- With `probing`, an endpoint whose probe is due gets its ticket too. `tenant_keys` adds tenants that only
-- have their starved gates served.
create function admit_deliveries(endpoint_keys integer[], probing boolean default false, tenant_keys integer[] default '{}')
returns jsonb
language plpgsql as $$
declare
  shares capacity;
  busy bigint;
  busy_before bigint;
  tenants_at_share integer;
  tenant record;
  gate record;
  probe record;
  rate record;
  tickets_out integer;
  now_counted integer;
  now_starved integer[];
  share integer;
  wanted integer;
  has_more boolean;
  pings uuid[];
  issued uuid[];
  ticketed uuid[] := '{}';
  jobs jsonb := '[]';
begin
  select * into shares from capacity where id;
  select coalesce(sum(counted), 0), count(*) filter (where at_share) into busy, tenants_at_share from busy_meters();
  busy_before := busy;

  for tenant in
    select * from (
      select key, array_remove(array_agg(endpoint_key), null) as named
      from (
        select tenant_key + 0 as key, endpoint_key from gates where endpoint_key = any(endpoint_keys)
        union all select unnest(tenant_keys), null
      ) asked group by key
    ) owners, tenant_meter_of(key)
    -- Others' probes would shrink a full tenant's share, and shut out its own. Otherwise the fewest tickets go first.
    order by case when probing then -tickets else tickets end, key
  loop
    tickets_out := tenant.tickets;
    now_starved := tenant.starved;
    share := tenant_share(shares, busy - tenant.counted);

    -- A gate that its tenant's share kept waiting is starved, and any ticket that the tenant frees may go to it.
    for gate in
      select key, turn, parked_from, (g).rate_limit, (g).pinged, gate_room(g, tickets, shares.endpoint_share) as room,
        probing and (g).probe_at <= clock_timestamp() and tickets = 0 and gate_allows(g, true) as is_probed
      from (
        select key, turn from unnest(tenant.starved) with ordinality starved(key, turn) where tickets_out < share or probing
        union all select key, null from unnest(tenant.named) key where key <> all(tenant.starved)
      ) candidates, meter_of(key), lateral (select g from gates g where endpoint_key = key limit 1) own
      order by tickets, turn, key
    loop
      if gate.is_probed then
        -- A tenant's backlog fills its share at once, so probes may go a little past that.
        continue when tickets_out >= least(shares.tenant_share, share + shares.least_share);
        probe := open_probe(gate.key);
        issued := probe.ids;
        jobs := jobs || probe.jobs;
        has_more := false;
      else
        continue when tickets_out >= share and gate.turn is not null;
        pings := '{}';
        if gate.pinged and tickets_out < share then
          pings := next_ping(gate.key);
        end if;
        wanted := greatest(0, least(gate.room, share - tickets_out) - cardinality(pings));
        issued := '{}';
        -- One more tells whether the share has kept any waiting.
        if gate.room > 0 then
          issued := array(select delivery_id from parked_at(gate.key, gate.parked_from) order by event_key limit wanted + 1);
        end if;
        has_more := gate.pinged or (cardinality(issued) > wanted and gate.room > wanted + cardinality(pings));
        issued := issued[:wanted];
        if gate.rate_limit is not null and issued <> '{}' then
          rate := spend_rate(gate.key, gate.rate_limit, cardinality(issued));
          issued := issued[:rate.allowed];
          jobs := jobs || rate.jobs;
        end if;
        issued := issued || pings;
      end if;

      ticketed := ticketed || issued;
      tickets_out := tickets_out + cardinality(issued);
      if gate.turn is not null then
        now_starved := array_remove(now_starved, gate.key);
      end if;
      if has_more and tickets_out >= share then
        now_starved := now_starved || gate.key;
      end if;
    end loop;

    -- The slots that are kept free are for tenants with a lone event or two, which nobody has to count.
    now_counted := case when tickets_out >= shares.least_share then tickets_out else 0 end;
    busy := busy + now_counted - tenant.counted;
    if now_counted > 0 and tenant.counted = 0 then
      insert into busy_tenants values (tenant.key) on conflict do nothing;
    end if;
    if (tickets_out, now_counted, tickets_out >= share, now_starved) <> (tenant.tickets, tenant.counted, tenant.at_share, tenant.starved) then
      perform write_tenant_meter(tenant.key, tickets_out, now_counted, tickets_out >= share, now_starved);
    end if;
  end loop;

  if ticketed <> '{}' then
    jobs := jobs || issue_tickets(ticketed);
  end if;
  if busy < busy_before and tenants_at_share > 0 then
    jobs := jobs || offer_slots({{SHARE_GROWTH_TO_OFFER}}, {{TENANTS_OFFERED}});
  end if;
  return jobs;
end $$;
