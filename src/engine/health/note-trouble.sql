-- Adds a trouble (failing, abandoned or disabled) to the endpoint's incident, which it opens if there is none,
-- and raises an alert for the first of each kind. Returns the incident's key, which the caller writes to the gate.
--
-- An error or an answer can quote the payload, so of `result` only the status is kept.
create function note_trouble(gate gates, trouble text, result jsonb, reason text, out open_key bigint)
language plpgsql as $$
declare
  incident_id uuid;
  facts jsonb;
begin
  open_key := gate.incident_key;
  if open_key is null then
    insert into incidents (id, tenant_key, endpoint_key, opened_at)
    select uuid_v7(), tenant_key, key, clock_timestamp() from endpoints where key = gate.endpoint_key and deleted_at is null
    returning key into open_key;
    if not found then
      return;
    end if;
  end if;

  if trouble <> 'failing' then
    insert into notices as n (endpoint_key, stopped_at, due_at)
    values (gate.endpoint_key, case when trouble = 'disabled' then coalesce(gate.disabled_at, now()) end, now())
    on conflict (endpoint_key) do update
    set stopped_at = coalesce(excluded.stopped_at, n.stopped_at),
      -- A switch-off may not have to wait out the quiet hour.
      due_at = least(n.due_at, greatest(now(), case when trouble <> 'disabled' then n.quiet_until end))
    where trouble = 'disabled' or n.due_at is null or n.due_at > greatest(now(), n.quiet_until);
  end if;

  update incidents set troubles = troubles || trouble where key = open_key and trouble <> all(troubles)
  returning id into incident_id;
  if not found then
    return;
  end if;

  facts := jsonb_build_object('incidentId', incident_id, 'responseStatus', result -> 'status') || case trouble
    when 'failing' then jsonb_build_object('consecutiveFailures', gate.failures)
    when 'disabled' then jsonb_build_object('consecutiveFailures', gate.failures, 'reason', reason)
    else (
      select jsonb_build_object(
        'deliveryId', d.id, 'eventId', (select id from events where key = d.event_key), 'eventType', d.event_type)
      from deliveries d where d.id = (result ->> 'deliveryId')::uuid)
  end;
  perform raise_alert(gate.endpoint_key, null,
    case trouble when 'abandoned' then 'webhook.delivery.' else 'webhook.endpoint.' end || trouble, facts);
end $$;
