-- Removes those of these templates that no attempt names any more, since a URL can hold a token or a person's name.
-- An attempt that is being recorded can't be seen here, but keep_templates then stores its template again.
create function forget_templates(endpoint_keys integer[], digests uuid[]) returns void
language plpgsql as $$
declare
  known record;
  last_use timestamptz;
begin
  for known in
    select stored.* from (select distinct * from unnest(endpoint_keys, digests)) given(endpoint, named), lateral (
      select endpoint_key, digest, used_from, used_until from request_templates
      where endpoint_key = endpoint and digest = named limit 1) stored
  loop
    select started_at into last_use from attempts
    where endpoint_key = known.endpoint_key and started_at between known.used_from and known.used_until
      and template_digest = known.digest
    order by started_at desc limit 1;
    if not found then
      delete from request_templates where endpoint_key = known.endpoint_key and digest = known.digest;
    elsif last_use < known.used_until and known.used_until < now() then
      -- So that the next look needn't pass the same attempts of other templates.
      update request_templates set used_until = last_use where endpoint_key = known.endpoint_key and digest = known.digest;
    end if;
  end loop;
end $$;
