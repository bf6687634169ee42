-- Notes that a worker lives, and says whether it is this worker's turn to sweep. A new one goes at once, so that its
-- slots count from the start. The one whose turn it is also works out the shares.
create function report_worker(worker uuid, worker_slots integer, is_new boolean) returns boolean
language plpgsql as $$
declare
  gap constant interval := case when is_new then interval '0' else interval '{{LEAST_SWEEP_GAP_MS}} ms' end;
  total bigint;
  wide_endpoints bigint;
begin
  insert into workers values (worker, worker_slots, now()) on conflict (id) do update set seen_at = now();
  perform from capacity where id and swept_at not between now() - gap and now() + interval '{{CLOCK_SET_BACK_MS}} ms' for update skip locked;
  if not found then
    return false;
  end if;

  delete from workers where id = any(array(
    select id from workers where seen_at < now() - interval '{{WORKER_GONE_MS}} ms' for update skip locked));
  perform raise_due_floor();
  select sum(slots) into total from workers;
  select count(*) into wide_endpoints from ticket_counts() busy
  where (select window_size > {{FIRST_WINDOW}} from gates where endpoint_key = busy.endpoint_key);
  update capacity
  set swept_at = now(), tenant_share = greatest(1, total * {{LONE_TENANT_PERCENT}} / 100),
    least_share = greatest(1, total * {{LEAST_SHARE_PER_THOUSAND}} / 1000),
    endpoint_share = greatest({{FIRST_WINDOW}}, total * {{WIDE_ENDPOINTS_PERCENT}} / 100 / greatest(1, wide_endpoints))
  where id;
  return true;
end $$;
