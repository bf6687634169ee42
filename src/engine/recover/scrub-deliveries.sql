-- Clears what the attempts at these erased events have left, gives up their deliveries, and returns the jobs.
-- A delivery in flight is passed over: recording its result comes here again, and reschedule_deliveries gives
-- it up if its lease expires.
create function scrub_deliveries(event_keys bigint[]) returns jsonb
language plpgsql as $$
declare
  ids constant uuid[] := array(select id from deliveries where event_key = any(event_keys));
  quoted record;
  used record;
begin
  for quoted in
    select endpoint_key + 0 as endpoint_key, array_agg(distinct error) as errors from attempts
    where delivery_id = any(ids) and error is not null group by 1
  loop
    update gates set last_error = null where endpoint_key = quoted.endpoint_key and last_error = any(quoted.errors);
  end loop;
  select array_agg(endpoint_key) as endpoints, array_agg(template_digest) as digests into used
  from (select distinct endpoint_key + 0 as endpoint_key, template_digest from attempts where delivery_id = any(ids)) each_once;
  update attempts
  set response_body = null, error = null, template_digest = null, body_checksum = null, transformed_body = null, same_body_as = null
  where delivery_id = any(ids) and num_nonnulls(response_body, error, template_digest) > 0;
  perform forget_templates(used.endpoints, used.digests);

  -- Probes and alert mail pass over what was given up on purpose.
  update deliveries set abandoned_on_purpose = true
  where id = any(array(
    select id from deliveries where id = any(ids) and status = 'abandoned' and not abandoned_on_purpose
    for no key update skip locked));
  return reschedule_deliveries(array(
    select delivery_id from open_deliveries where delivery_id = any(ids) and lease is null for update skip locked));
end $$;
