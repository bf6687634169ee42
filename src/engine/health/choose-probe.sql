-- The delivery to probe with. Probes go round the waiting (rank 0), the missed (1) and the abandoned (2),
-- from where the last one was, so that no event that the receiver always rejects can keep it off.
create function choose_probe(gate gates) returns uuid
language plpgsql as $$
declare
  last_success constant timestamptz := coalesce((select last_success_at from meter_of(gate.endpoint_key)), '-infinity');
  rank integer;
  after bigint;
  event bigint;
  chosen uuid;
begin
  for pass in 0 .. 3 loop
    rank := (gate.probe_rank + pass) % 3;
    after := case when pass = 0 then gate.probe_event_key else 0 end;
    if rank = 0 then
      select event_key, delivery_id into event, chosen
      from unnest('{parked,delayed}'::text[]) wanted, lateral (
        select * from open_deliveries
        where endpoint_key = gate.endpoint_key and stage = wanted and event_key > after and ordering_key is distinct from ping_key()
        order by event_key limit 1
      ) of_stage
      order by event_key limit 1;
    elsif rank = 1 then
      select event_key into event from missed_events
      where endpoint_key = gate.endpoint_key and event_key > after and noted_at >= last_success
        and not (gate.ordered and key_is_busy(gate.endpoint_key, event_key))
      order by event_key limit 1;
      chosen := (create_deliveries(gate.endpoint_key, array[event], 'recover'))[1];
    else
      select event_key, id into event, chosen from deliveries d
      where endpoint_key = gate.endpoint_key and bad_status = 'abandoned' and event_key + 0 > after
        and abandoned_at >= last_success and not abandoned_on_purpose
        and is_only_abandoned(gate.endpoint_key, event_key)
        and not (gate.ordered and key_is_busy(gate.endpoint_key, event_key))
      order by event_key + 0 limit 1;
      perform from events where key = event for key share;
      chosen := case when found then chosen end;
    end if;

    if chosen is not null then
      update gates set probe_rank = rank, probe_event_key = event where endpoint_key = gate.endpoint_key;
      return chosen;
    end if;
  end loop;
  return null;
end $$;
