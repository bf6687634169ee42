-- Has open deliveries that hold no ticket wait for next_attempt_at, or if that has come, for a ticket.
-- Returns the delayed jobs. The caller admits afterwards.
create function place_deliveries(ids uuid[]) returns jsonb
language plpgsql as $$
declare
  later constant uuid[] := array(select id from deliveries where id = any(ids) and next_attempt_at > now());
  opens open_deliveries[];
begin
  perform park_deliveries(array(select unnest(ids) except select unnest(later)));
  if later = '{}' then
    return '[]';
  end if;
  with delayed as (
    update open_deliveries o
    set stage = 'delayed', job_number = nextval('work_numbers'),
      due_at = (select next_attempt_at from deliveries where id = o.delivery_id)
    where delivery_id = any(later)
    returning o
  )
  select array_agg(o) into opens from delayed;
  return delivery_jobs(opens);
end $$;
