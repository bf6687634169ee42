-- Writes the log's rows, and says which templates they name, and when. A row names a transformed body by its place in `bodies`.
create function log_attempts(
  entries json, bodies bytea, out endpoint_keys integer[], out digests uuid[], out first_start timestamptz, out last_start timestamptz
) language plpgsql as $$
begin
  with logged as (
    insert into attempts (delivery_id, endpoint_key, number, probe, started_at, duration_ms, address, response_status,
      response_body, response_cut, error, token_refused, set_cause, made_request, template_digest, body_checksum, same_body_as, transformed_body)
    select "deliveryId", "endpointKey", number, probe is true, "startedAt", "durationMs", address, status,
      excerpt, "isCut" is true, error, "tokenRefused", cause, digest is not null, digest, checksum, earlier,
      case when earlier is null then substr(bodies, "bodyAt" + 1, "bodyBytes") end
    from (
      select *, case when "bodyAt" is not null then (
          select key from attempts where delivery_id = "deliveryId" and body_checksum = checksum
            and transformed_body = substr(bodies, "bodyAt" + 1, "bodyBytes") limit 1) end as earlier
      from json_to_recordset(entries) r(
        "deliveryId" uuid, "endpointKey" integer, number integer, probe boolean, "startedAt" timestamptz,
        "durationMs" integer, address text, status smallint, excerpt text, "isCut" boolean, error text, cause text,
        "tokenRefused" boolean, digest uuid, checksum integer, "bodyAt" integer, "bodyBytes" integer)
      offset 0
    ) made
    returning endpoint_key, template_digest, started_at
  )
  select array_agg(endpoint_key), array_agg(template_digest), min(earliest), max(latest)
  into endpoint_keys, digests, first_start, last_start
  from (
    select endpoint_key, template_digest, min(started_at) as earliest, max(started_at) as latest
    from logged where template_digest is not null group by 1, 2) each_once;
end $$;
