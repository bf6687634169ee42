-- Sees to it that the templates of attempts that were just logged are stored, and known to be in use at their times.
-- `lines` has a template for each of `line_digests`. Nearly always they are all there, and it is not even split.
create function keep_templates(
  endpoint_keys integer[], digests uuid[], first_start timestamptz, last_start timestamptz, lines text, line_digests uuid[]
) returns void
language plpgsql as $$
declare
  wanted record;
  texts text[];
begin
  for wanted in
    select * from unnest(endpoint_keys, digests) used(endpoint, named)
    where (
      select used_from <= first_start and used_until >= last_start from request_templates
      where endpoint_key = endpoint and digest = named) is not true
  loop
    texts := coalesce(texts, string_to_array(lines, E'\n'));
    insert into request_templates as known (endpoint_key, digest, used_from, used_until, template)
    values (wanted.endpoint, wanted.named, first_start, last_start + interval '{{TEMPLATE_USE_AHEAD_MS}} ms',
      texts[array_position(line_digests, wanted.named)]::json)
    on conflict (endpoint_key, digest) do update
    set used_from = least(known.used_from, excluded.used_from), used_until = greatest(known.used_until, excluded.used_until);
  end loop;
end $$;
