-- Writes the results of attempts, counts them on their gates in the order given, and admits what waited for their
-- tickets. Returns the jobs of those that wait for their `retries`, and other deliveries' `jobs`. If any lease has
-- passed, it writes nothing, and returns those that are `stillGood`.
-- A result's outcome is delivered, failed, abandoned, or released: trouble of our own, which is no attempt. The ids of
-- the `delivered` come apart, since one result may stand for several of them.
create function record_results(
  ids uuid[], leases bigint[], tenant_keys integer[], delivered uuid[], results jsonb,
  entries json, bodies bytea, templates text, template_digests uuid[]
) returns json
language plpgsql as $$
declare
  still_good bigint[];
  job_numbers bigint[];
  endpoint_keys integer[];
  event_keys bigint[];
  used record;
  result record;
  has_key boolean;
  abandoned uuid[];
  probes uuid[];
  retried uuid[];
  to_place uuid[];
  erased bigint[];
  ordered_endpoints integer[];
  ordering_keys text[];
  jobs jsonb;
begin
  -- The log is written first, so that the tenants' locks are held only for the rest. Its rows' locks keep the
  -- leases from expiring meanwhile.
  perform from deliveries
  where id = any(array(select delivery_id from open_deliveries where delivery_id = any(ids) and lease = any(leases)))
  for no key update;
  select coalesce(array_agg(lease), '{}'), array_agg(job_number), array_agg(endpoint_key), array_agg(event_key)
  into still_good, job_numbers, endpoint_keys, event_keys
  from open_deliveries where delivery_id = any(ids) and lease = any(leases);
  if cardinality(still_good) < cardinality(leases) then
    return json_build_object('stillGood', still_good);
  end if;
  used := log_attempts(entries, bodies);

  for result in
    select * from jsonb_to_recordset(results)
      r("deliveryId" uuid, outcome text, probe boolean, "retryInMs" integer, "startedAt" timestamptz, "durationMs" integer)
    where probe or outcome <> 'delivered'
  loop
    if result.probe then
      probes := probes || result."deliveryId";
    end if;
    continue when result.outcome = 'delivered';
    if result.probe then
      to_place := to_place || result."deliveryId";
    elsif result.outcome = 'abandoned' then
      abandoned := abandoned || result."deliveryId";
    else
      retried := retried || result."deliveryId";
      update deliveries
      set status = 'failed', attempt_count = attempt_count + 1,
        next_attempt_at = result."startedAt" + (result."durationMs" + result."retryInMs") * interval '1 ms'
      where id = result."deliveryId" and result.outcome = 'failed';
    end if;
  end loop;
  update deliveries
  set status = case when id = any(abandoned) then 'abandoned' else 'delivered' end, next_attempt_at = null,
    abandoned_at = case when id = any(abandoned) then clock_timestamp() end,
    attempt_count = attempt_count + case when id = any(probes) then 0 else 1 end
  where id = any(delivered || abandoned);

  perform lock_tenants(tenant_keys);
  perform keep_templates(used.endpoint_keys, used.digests, used.first_start, used.last_start, templates, template_digests);
  with closed as (delete from open_deliveries where delivery_id = any(delivered || abandoned || probes) returning endpoint_key, ordering_key)
  select array_agg(endpoint_key), array_agg(ordering_key) into ordered_endpoints, ordering_keys
  from closed where ordering_key is not null;
  if retried is not null then
    for result in
      select * from jsonb_to_recordset(results) r("deliveryId" uuid, outcome text, "retryInMs" integer, "inOrder" boolean)
      where "deliveryId" = any(retried)
    loop
      update open_deliveries
      set stage = 'delayed', due_at = now() + result."retryInMs" * interval '1 ms', lease = null, lease_until = null,
        failed_at = now(), own_troubles = case when result.outcome = 'released' then own_troubles else 0 end, own_trouble_cause = null
      where delivery_id = result."deliveryId" returning ordering_key is not null into has_key;
      -- Its endpoint became ordered during the attempt, so it has yet to take its place in line.
      if has_key and not result."inOrder" then
        to_place := to_place || result."deliveryId";
      end if;
    end loop;
  end if;

  -- An erasure that had the lock first could not see the attempts above. One that comes later will.
  select array_agg(key) into erased from events where key = any(event_keys) and erased_at is not null;
  if erased is not null then
    -- The failure counts, but that nothing more will be sent is no cause for an alert.
    select jsonb_agg(case
      when r ->> 'outcome' = 'abandoned' and (select event_key from deliveries where id = (r ->> 'deliveryId')::uuid) = any(erased)
      then r || '{"outcome": "failed"}' else r end order by n)
    into results from jsonb_array_elements(results) with ordinality _(r, n);
  end if;
  jobs := count_results(results, endpoint_keys);
  if to_place is not null then
    jobs := jobs || reschedule_deliveries(to_place);
  end if;
  if coalesce(retried, to_place) is not null then
    perform note_own_trouble(array["deliveryId"], error)
    from jsonb_to_recordset(results) r("deliveryId" uuid, outcome text, error text) where outcome = 'released';
  end if;
  if erased is not null then
    jobs := jobs || scrub_deliveries(erased);
  end if;
  if ordering_keys is not null then
    jobs := jobs || unblock_keys(ordered_endpoints, ordering_keys);
  end if;
  jobs := jobs || admit_deliveries(endpoint_keys);
  return json_build_object('jobs', jobs, 'retries', case when retried is null then '[]' else delayed_jobs(retried, job_numbers) end);
end $$;
