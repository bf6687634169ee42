-- Has open deliveries wait for a ticket. The caller admits afterwards.
create function park_deliveries(ids uuid[]) returns void
language plpgsql as $$
declare
  endpoint_keys integer[];
  event_keys bigint[];
begin
  with parked as (
    update open_deliveries set stage = 'parked', due_at = null where delivery_id = any(ids) returning endpoint_key, event_key
  )
  select array_agg(endpoint_key), array_agg(event_key) into endpoint_keys, event_keys from parked;
  perform note_parked(endpoint_keys, event_keys);
end $$;
