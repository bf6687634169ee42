-- The living endpoints that are off, failing, paused or owed, newest first. It reads no gate that is well.
create function endpoints_in_state(state text, before integer, most integer) returns integer[]
language plpgsql stable as $$
begin
  before := coalesce(before, 2147483647);
  if state <> 'owed' then
    return array(
      select endpoint_key from gates
      where (not active or paused or failing) and endpoint_key < before
        and case state when 'off' then not active when 'paused' then paused else failing end
        and (select deleted_at is null from endpoints where key = endpoint_key)
      order by endpoint_key desc limit most);
  end if;

  -- Two index lookups lead from one endpoint to the next, however much each is owed.
  return array(
    with recursive candidates(endpoint) as (
      select before
      union all
      select greatest(
        (select max(endpoint_key) from missed_events where endpoint_key < endpoint),
        (select endpoint_key from deliveries d where endpoint_key < endpoint and is_exhausted(d)
          order by endpoint_key desc, abandoned_at desc limit 1))
      from candidates where endpoint is not null
    )
    select endpoint from candidates
    where endpoint < before and (select deleted_at is null from endpoints where key = endpoint) and first_owed_at(endpoint) is not null
    limit most);
end $$;
