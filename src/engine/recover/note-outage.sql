-- Gives each endpoint the task of switching it on and recovering it. That changes no gate yet, so one commit can
-- decide for all tenants, and take none's lock.
create function note_outage(endpoint_keys integer[], began timestamptz) returns void
language plpgsql as $$
begin
  perform add_task(endpoint, 'outage', outage_began => began) from unnest(endpoint_keys) endpoint;
end $$;
