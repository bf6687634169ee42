import { checksumOf } from '../../src/engine/engine.ts';

/** Logs an attempt with a request that can be read, where no worker runs. Returns its id. */
export async function addAttempt(platform, delivery, body = Buffer.from('{}')) {
  const [{ key }] = await platform.sql(
    `with kept as (
       insert into request_templates (endpoint_key, digest, used_from, used_until, template)
       select endpoint_key, gen_random_uuid(), now(), now(), $2 from deliveries where id = $1 returning *)
     insert into attempts (delivery_id, endpoint_key, started_at, number, duration_ms, probe, set_cause, made_request,
       template_digest, transformed_body, body_checksum)
     select $1, endpoint_key, now(), 1, 0, false, 'publish', true, digest, $3, $4 from kept returning key`,
    [delivery.id, { url: 'https://example.com/', headers: {}, body: null }, body, checksumOf(body)],
  );
  return key;
}
