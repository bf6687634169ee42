-- Those of these events that have no unfinished delivery.
create function settled_events(keys bigint[]) returns bigint[]
language plpgsql stable as $$
begin
  return array(
    select unnest(keys)
    except
    select event_key from deliveries d
    where event_key = any(keys) and (select true from open_deliveries where delivery_id = d.id));
end $$;
