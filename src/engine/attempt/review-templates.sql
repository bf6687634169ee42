-- Removes the unused among the templates that retention has noted, for the next few endpoints after a key. Returns
-- the last of those, or null if there is none. A note stays for the next run if it or its tenant is locked.
create function review_templates(after_endpoint integer) returns integer
language plpgsql as $$
declare
  page constant integer[] := array(
    select distinct endpoint_key from templates_to_review where endpoint_key > after_endpoint
    order by endpoint_key limit {{TEMPLATE_REVIEW_SIZE}});
  locked constant integer[] := lock_free_gates(page, true);
  endpoint_keys integer[];
  digests uuid[];
begin
  with taken as (
    delete from templates_to_review
    where ctid = any(array(select ctid from templates_to_review where endpoint_key = any(locked) for update skip locked))
    returning *
  )
  select array_agg(endpoint_key), array_agg(digest) into endpoint_keys, digests from taken;
  perform forget_templates(endpoint_keys, digests);
  return page[cardinality(page)];
end $$;
