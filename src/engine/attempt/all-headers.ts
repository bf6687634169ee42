/** A product's name in a user agent is one token of ASCII. */
export function userAgentOf(operatorName: string | null): string {
  if (operatorName === null) return 'hookwright/1';
  const unaccented = operatorName.normalize('NFD').replace(/(?<=[a-z])\p{M}+/giu, '');
  const words = unaccented.match(/[\p{L}\p{M}\p{N}.]+/gu) ?? [];
  return `${[...words.map(encodeURIComponent), 'Webhooks'].join('-')}/1`;
}

/** Joins the headers, as they are sent or as they are logged. */
export function allHeaders<Value>(
  custom: { name: string; value: Value }[],
  ofSigner: Record<string, Value>,
  userAgent: Value,
): Record<string, Value> {
  const headers = { ...Object.fromEntries(custom.map(({ name, value }) => [name, value])), ...ofSigner };
  // Many firewalls turn away a request that has no user agent.
  if (!Object.keys(headers).some((name) => name.toLowerCase() === 'user-agent'))
    headers['user-agent'] = userAgent;
  return headers;
}
