-- Applies results to their gates, in the order given: the window, failures in a row, holds, switching off or on, and
-- the incident. It takes back a ticket for each of `ticket_holders`, and that is all that a ping changes. Returns the jobs.
-- A success with `times` stands for that many in a row.
create function count_results(results jsonb, ticket_holders integer[]) returns jsonb
language plpgsql as $$
declare
  tally record;
  gate gates;
  result jsonb;
  succeeded boolean;
  counts boolean;
  before_hold boolean;
  off_because text;
  gone boolean;
  resumed boolean;
  trouble text;
  changed gates[];
  with_success integer[] := '{}';
  jobs jsonb := '[]';
begin
  for tally in
    select g as gate, grouped.results,
      -- What waits at a starved gate is not waiting for a wider window.
      case when window_size < max_concurrency and (select key <> all(starved) from tenant_meter_of(g.tenant_key))
        then (select true from meter_of(key), lateral (select from parked_at(key, parked_from) limit 1) first) end as has_backlog
    from (
      select (r ->> 'endpointKey')::integer as key, array_agg(r order by n) as results
      from jsonb_array_elements(count_results.results) with ordinality _(r, n) group by 1
    ) grouped join gates g on endpoint_key = key
  loop
    gate := tally.gate;
    off_because := null;
    gone := false;
    resumed := false;

    foreach result in array tally.results loop
      continue when result ->> 'cause' = 'ping';
      succeeded := result ->> 'outcome' = 'delivered';
      -- Slow start: an endpoint earns its concurrency by answering, and loses it by hanging or by saying that it is full.
      if succeeded and tally.has_backlog then
        gate.window_size := least(gate.max_concurrency, gate.window_size + coalesce((result -> 'times')::integer, 1));
      elsif (result -> 'overloaded')::boolean then
        gate.window_size := greatest({{FIRST_WINDOW}}, gate.window_size / 2);
      end if;

      -- The attempt that begins a hold counts as a failure for all that were in flight with it.
      before_hold := (result -> 'holds')::integer < gate.holds;
      if result ? 'holdMs' then
        gate.held_until := greatest(gate.held_until, now() + (result -> 'holdMs')::integer * interval '1 ms');
        gate.holds := gate.holds + (not before_hold)::integer;
      end if;

      -- An attempt that was in flight when the endpoint was switched changes only its own delivery.
      counts := not (result ->> 'outcome' = 'released' or (result -> 'epoch')::integer <> gate.epoch
        or off_because is not null or resumed);
      if counts then
        gate.last_error := result ->> 'error';
        if succeeded then
          resumed := not gate.active;
          gate.failures := 0;
          with_success := with_success || gate.endpoint_key;
          if gate.incident_key is not null then
            perform close_incident(gate);
            gate.incident_key := null;
          end if;
        else
          gate.failures := gate.failures + (gate.active and not before_hold)::integer;
          gone := result @> '{"gone": true}';
          if gone then
            off_because := 'The receiver answered 410 Gone, which asks for no more deliveries.';
          elsif gate.active and gate.failures >= (result -> 'failureLimit')::integer then
            off_because := case gate.failures when 1 then 'An attempt failed.' else format('%s attempts in a row failed.', gate.failures) end;
          end if;
        end if;
      end if;
      continue when succeeded;

      foreach trouble in array troubles_of(gate, result, counts, off_because is not null) loop
        gate.incident_key := note_trouble(gate, trouble, result, coalesce(gate.disabled_reason, off_because));
      end loop;
    end loop;

    -- A healthy endpoint's gate is not written, so it has few versions for a lookup to read.
    if gate is distinct from tally.gate then
      changed := changed || gate;
    end if;
    if off_because is not null then
      perform switch_off(gate.endpoint_key, off_because, case when gone then 'gone' else 'failures' end);
    elsif resumed then
      perform switch_on(gate.endpoint_key);
      jobs := jobs || add_task(gate.endpoint_key, 'recover', given_up_too => false,
        last_success => coalesce((select last_success_at from meter_of(gate.endpoint_key)), '-infinity'));
    end if;
  end loop;

  if changed is not null then
    update gates g
    set window_size = c.window_size, failures = c.failures, last_error = c.last_error, incident_key = c.incident_key,
      held_until = c.held_until, holds = c.holds
    from unnest(changed) c where g.endpoint_key = c.endpoint_key;
  end if;
  perform return_tickets(ticket_holders, with_success);
  return jobs;
end $$;
