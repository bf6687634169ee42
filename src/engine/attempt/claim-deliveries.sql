-- Leases the deliveries whose jobs these are, if they hold a ticket that is still good, and returns all that their
-- attempts need, as it is now. It waits for no lock. Job numbers are unique, so a row that matches both lists
-- matches at the same place. Of one endpoint's deliveries only the first brings the `endpoint`.
--
-- `bytes` is the memory that the attempt may take. A large attempt is leased only if its job is in `with_memory`,
-- and otherwise returned without a lease or anything large. A large payload is never returned.
create function claim_deliveries(ids uuid[], job_numbers bigint[], with_memory bigint[])
returns table (
  "deliveryId" uuid, "endpointKey" integer, "tenantKey" integer, "jobNumber" float8, lease float8, bytes integer, probe boolean,
  "inOrder" boolean, "ownTroubles" integer, epoch integer, holds integer, "attemptCount" integer, "queuedSeconds" float8, cause text,
  "eventKey" float8, "eventId" text, type text, "occurredAt" float8, traceparent text, "payloadBytes" integer,
  data text, changes text, client text, original text, "originalBytes" bytea, forwarding text,
  "sealedHeaders" text, transform text, credentials text, endpoint text
)
language plpgsql as $$
#variable_conflict use_column
begin
  return query
  with ready as (
    select endpoint_key, o from open_deliveries o
    where delivery_id = any(ids) and job_number = any(job_numbers) and stage || '' = 'ticketed' and lease is null
    for update skip locked
  ), lines as materialized (
    select line.endpoint_key, p.tenant_key, opens, (g).epoch, (g).holds, p.sealed_headers, p.transform, credentials, longest_ms,
      json_build_object(
        'id', p.id, 'url', p.url, 'profile', p.profile, 'definition', coalesce(own.definition, source.scheme),
        'timeoutMs', timeout.ms, 'longestMs', longest_ms, 'retrySchedule', p.retry_schedule, 'contentType', p.content_type,
        'sealedSecret', coalesce(p.sealed_secret, source.sealed_secret), 'hasSource', p.source_key <> 0,
        'sealedPreviousSecret', case when p.previous_secret_until > now() then p.sealed_previous_secret end,
        'tenantId', t.id, 'organizationName', organization.name, 'allowPrivateTargets', organization.allow_private_targets,
        'operatorName', (select name from branding where only_row))::text as endpoint
    from (select endpoint_key, array_agg(o) as all_opens from ready group by endpoint_key) line,
      lateral (
        select g from gates g
        where endpoint_key = line.endpoint_key and (select tickets from meter_of(line.endpoint_key)) <= max_concurrency limit 1) gate,
      lateral (
        select array_agg(o) from unnest(all_opens) o
        where gate_allows(g, o.probe, o.ordering_key) and ((g).rate_limit is null or o.probe or o.ordering_key = ping_key()
          or o.due_at > now() - interval '{{RATED_TICKET_MS}} ms')) allowed(opens),
      lateral (select * from endpoints where key = line.endpoint_key limit 1) p
      left join lateral (select * from profiles where name = p.profile limit 1) own on true
      left join lateral (select * from sources where key = p.source_key and p.source_key <> 0 limit 1) source on true,
      lateral (select * from tenants where key = p.tenant_key limit 1) t,
      lateral (select * from organizations where id = t.organization_id limit 1) organization,
      lateral (select coalesce(case when p.source_key = 0 then own.timeout_ms end, {{DEFAULT_TIMEOUT_MS}})) timeout(ms),
      lateral (
        select timeout.ms + case when p.oauth2 is null then 0 else timeout.ms + {{TOKEN_STEPS_MS}} end,
          case when coalesce(p.sealed_client_secret, p.sealed_client_certificate, p.sealed_trusted_certificate) is not null
            then json_build_array(p.oauth2, p.sealed_client_secret, p.sealed_client_certificate, p.sealed_trusted_certificate)::text end
      ) proof(longest_ms, credentials)
  ), claimed as materialized (
    select o.delivery_id, o.endpoint_key, tenant_key, o.job_number, o.probe, o.ordering_key, o.own_troubles, o.event_key, epoch, holds,
      e.*, sealed_headers, applied.transform, credentials, longest_ms, bytes,
      case when o.endpoint_key is distinct from lag(o.endpoint_key) over () then endpoint end as endpoint,
      case when bytes <= {{SMALL_ATTEMPT_BYTES}} or o.job_number = any(with_memory) then nextval('work_numbers') end as lease
    from lines, unnest(opens) o,
      lateral (
        select id as event_id, type, occurred_at, traceparent, ping, original, original_bytes, forwarding,
          -- Behind a source, only what came goes out.
          case when source_key = 0 then data else '' end as data, case when source_key = 0 then changes end as changes,
          case when source_key = 0 then client end as client,
          coalesce(octet_length(original), octet_length(original_bytes),
            octet_length(data) + coalesce(octet_length(changes), 0) + coalesce(octet_length(client), 0)) as payload_bytes
        from events where key = o.event_key and erased_at is null limit 1) e,
      -- A transform is written for real events. Of a ping it would make an error, or something that looks like one of them.
      lateral (select case when not ping then lines.transform end) applied(transform),
      lateral (
        select payload_bytes + coalesce(octet_length(sealed_headers), 0) + coalesce(octet_length(credentials), 0)
          + coalesce(octet_length(forwarding), 0)
          + coalesce(octet_length(applied.transform) + {{TRANSFORM_RESULT_BYTES}}, 0)) _(bytes)
  ), granted as (
    select array_agg(job_number) as numbers, array_agg(delivery_id) as leased_ids, array_agg(lease) as leases, array_agg(longest_ms) as longest
    from claimed where lease is not null
  ), leased as (
    update open_deliveries
    set (lease, lease_until) = (
      select leases[n], now() + ({{LEASE_MARGIN_MS}} + longest[n]) * interval '1 ms'
      from (select (select leases from granted), (select longest from granted),
        array_position((select numbers from granted), job_number) offset 0) _(leases, longest, n))
    where delivery_id = any((select leased_ids from granted)::uuid[])
  )
  select c.delivery_id, c.endpoint_key, c.tenant_key, c.job_number::float8, c.lease::float8, c.bytes, c.probe, c.ordering_key is not null,
    c.own_troubles, c.epoch, c.holds, d.attempt_count, greatest(0, date_part('epoch', now() - d.queued_at)),
    -- A publish queues before it receives. What an older release has queued since has no known cause.
    coalesce(d.cause, case when d.queued_at < d.received_at + interval '1 ms' then 'publish' end),
    c.event_key::float8, c.event_id collate "default", c.type collate "default", round(date_part('epoch', c.occurred_at) * 1000),
    c.traceparent, c.payload_bytes, payload.*, large.*, c.endpoint
  from claimed c
    left join lateral (
      select c.data, c.changes, c.client, c.original, c.original_bytes
      where c.lease is not null and c.payload_bytes <= {{SMALL_ATTEMPT_BYTES}}
    ) payload on true
    left join lateral (select c.forwarding, c.sealed_headers, c.transform, c.credentials where c.lease is not null) large on true,
    lateral (select attempt_count, queued_at, received_at, cause from deliveries where id = c.delivery_id limit 1) d;
end $$;
