-- The one job of each open delivery, endpoint by endpoint. In the order of their events, a page's deliveries would all
-- be recorded in one commit, and the page has room to update only a fifth of them in place.
create function delivery_jobs(opens open_deliveries[]) returns jsonb
language plpgsql stable as $$
begin
  return (
    select coalesce(jsonb_agg(case when o.stage <> 'delayed' then job else job || jsonb_build_object(
      'dueAt', o.due_at, 'delayMs', greatest(0, ceil(date_part('epoch', o.due_at - now()) * 1000))) end), '[]')
    from (select endpoint_key, array_agg(o order by event_key) as own from unnest(opens) o group by endpoint_key) line,
      lateral (
        select id as endpoint_id, (select id from tenants where key = tenant_key) as tenant_id
        from endpoints where key = line.endpoint_key limit 1) owner,
      unnest(own) o,
      lateral (
        select jsonb_build_object('kind', 'deliver', 'eventId', (select id from events where key = o.event_key),
          'endpointId', endpoint_id, 'tenantId', tenant_id, 'deliveryId', o.delivery_id, 'jobNumber', o.job_number, 'delayMs', 0)) _(job));
end $$;
