-- Says how many of the `wanted` attempts may start now under an endpoint's rate limit, and books them. If that
-- leaves no start over, the job is the one that wakes the endpoint for the next.
create function spend_rate(endpoint integer, rate_limit double precision, wanted integer, out allowed integer, out jobs jsonb)
language plpgsql as $$
declare
  -- A wake-up job can be late. Starts that are this much overdue are made up, and in return they
  -- are spaced as if a second lasted that much longer, so that no second sees more than the limit.
  lateness constant interval := '{{WAKE_LATENESS_MS}} ms';
  clock constant timestamptz := clock_timestamp();
  spacing constant interval := (interval '1 s' + lateness) / rate_limit;
  meter record;
  allowance integer;
begin
  select * into meter from meter_of(endpoint);
  meter.next_start_at := case when meter.next_start_at > clock - interval '1 s'
    then greatest(meter.next_start_at, clock - lateness) else clock end;
  allowance := greatest(0, 1 + floor(date_part('epoch', clock - meter.next_start_at) / date_part('epoch', spacing)));
  allowed := least(wanted, allowance);
  jobs := '[]';
  if allowed = 0 and meter.wake_at is not null then
    return;
  end if;

  meter.next_start_at := meter.next_start_at + spacing * allowed;
  if allowed = allowance and meter.wake_at is null then
    meter.wake_at := greatest(meter.next_start_at, clock + interval '{{WAKE_GAP_MS}} ms');
    jobs := jobs || jsonb_build_object(
      'kind', 'wake', 'endpointKey', endpoint, 'jobNumber', nextval('work_numbers'),
      'delayMs', ceil(date_part('epoch', meter.wake_at - clock) * 1000));
  end if;
  update meters set writes = writes + 1, era = writes / {{WRITES_PER_ERA}}, next_start_at = meter.next_start_at, wake_at = meter.wake_at where ctid = meter.place;
end $$;
