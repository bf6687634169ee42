-- Gives tickets to the oldest parked deliveries of these endpoints, as far as there is room, and returns
-- their jobs. Whatever parks a delivery or frees a ticket ends here. The caller holds the tenants' locks.
create function admit_deliveries(endpoint_keys integer[]) returns jsonb
language plpgsql as $$
declare
  -- A wake-up job can be 100 ms late. Starts that are this much overdue are made up, and in return they
  -- are spaced as if a second lasted that much longer, so that no second sees more than the limit.
  lateness constant interval := '100 ms';
  clock constant timestamptz := clock_timestamp();
  shares capacity;
  tenant integer;
  tenant_room integer;
  before gates;
  gate gates;
  room integer;
  spacing interval;
  allowance integer;
  issued jsonb[];
  jobs jsonb[] := '{}';
begin
  select * into shares from capacity where id;
  for tenant in select distinct tenant_key from gates where endpoint_key = any(endpoint_keys) loop
    select shares.tenant_share - sum(tickets) into tenant_room from gates where tenant_key = tenant;

    -- A gate that its tenant's share held back is starved, and any ticket that the tenant frees may go to it.
    for before in
      select * from gates
      where tenant_key = tenant and (starved_at is not null or endpoint_key + 0 = any(endpoint_keys))
      order by tickets, starved_at
    loop
      gate := before;
      room := gate_room(gate, shares.endpoint_share);
      allowance := null;
      if gate.rate_limit is not null and room > 0 then
        spacing := (interval '1 s' + lateness) / gate.rate_limit;
        gate.next_start_at := case when gate.next_start_at > clock - interval '1 s'
          then greatest(gate.next_start_at, clock - lateness) else clock end;
        allowance := greatest(0, 1 + floor(date_part('epoch', clock - gate.next_start_at) / date_part('epoch', spacing)));
        room := least(room, allowance);
      end if;

      issued := '{}';
      if room > 0 and tenant_room > 0 then
        with ticketed as (
          update open_deliveries o
          set stage = 'ticketed', due_at = clock, job_number = coalesce(job_number, nextval('work_numbers'))
          where delivery_id = any(array(
            select delivery_id from open_deliveries
            where endpoint_key = gate.endpoint_key and stage = 'parked'
            order by event_key limit least(room, tenant_room)))
          returning event_key, delivery_job(o) as job
        )
        select array(select job from ticketed order by event_key) into issued;
      end if;
      jobs := jobs || issued;
      gate.tickets := gate.tickets + cardinality(issued);
      tenant_room := tenant_room - cardinality(issued);
      gate.starved_at := case when tenant_room > 0 or cardinality(issued) = room then null
        when cardinality(issued) > 0 then clock else coalesce(gate.starved_at, clock) end;

      if allowance is not null then
        gate.next_start_at := gate.next_start_at + spacing * cardinality(issued);
        if cardinality(issued) = allowance and gate.wake_at is null then
          gate.wake_at := greatest(gate.next_start_at, clock + interval '10 ms');
          jobs := jobs || jsonb_build_object(
            'kind', 'wake', 'endpointKey', gate.endpoint_key, 'jobNumber', nextval('work_numbers'),
            'delayMs', ceil(date_part('epoch', gate.wake_at - clock) * 1000));
        end if;
      end if;

      if gate is distinct from before then
        update gates
        set tickets = gate.tickets, starved_at = gate.starved_at, next_start_at = gate.next_start_at, wake_at = gate.wake_at
        where endpoint_key = gate.endpoint_key;
      end if;
    end loop;
  end loop;
  return to_jsonb(jobs);
end $$;
