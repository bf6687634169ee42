-- Gives a new endpoint its gate and its meter. The caller holds the organization's row lock, so no suspension passes it by.
create function open_gate(
  endpoint integer, active boolean, paused boolean, auto_resume boolean, ordered boolean, max_concurrency integer,
  rate_limit double precision
) returns void
language plpgsql as $$
begin
  insert into gates (endpoint_key, tenant_key, active, paused, suspended, auto_resume, ordered, max_concurrency, rate_limit,
    window_size, paused_at, disabled_by, disabled_at, disabled_reason)
  select endpoint, t.key, active, paused, (select suspended from organizations where id = t.organization_id), auto_resume,
    ordered, max_concurrency, rate_limit, {{FIRST_WINDOW}}, case when paused then now() end, case when not active then 'owner' end,
    case when not active then now() end, case when not active then 'It was created switched off.' end
  from tenants t where t.key = (select tenant_key from endpoints where key = endpoint);
  insert into meters (endpoint_key) values (endpoint);
end $$;
