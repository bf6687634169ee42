-- `by_whom` is owner, failures or gone. An endpoint that is off already keeps its first time and reason, but the
-- last word decides whether anything but its owner may switch it on.
create function switch_off(endpoint integer, reason text, by_whom text) returns void
language plpgsql as $$
begin
  update gates
  set active = false, epoch = epoch + 1, disabled_by = by_whom,
    disabled_at = coalesce(disabled_at, now()), disabled_reason = coalesce(disabled_reason, reason),
    probe_at = case when by_whom = 'failures' then now() + probe_gap(0) end,
    probe_until = case when by_whom = 'failures' then now() + interval '{{PROBE_FOR_MS}} ms' end,
    probe_count = 0, probe_rank = 0, probe_event_key = 0
  where endpoint_key = endpoint;
end $$;
