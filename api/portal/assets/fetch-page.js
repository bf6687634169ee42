const LONGEST_WAIT_MS = 10_000;

/**
 * A page as it is now, for a script to take parts from.
 * @param {string} url
 */
export async function fetchPage(url) {
  const signal = AbortSignal.timeout(LONGEST_WAIT_MS);
  const response = await fetch(url, { headers: { 'x-refresh': 'true' }, signal });
  // The session has ended, or what the page shows is gone, which the page itself will say.
  if ([401, 404].includes(response.status) || response.redirected) location.reload();
  return new DOMParser().parseFromString(await response.text(), 'text/html');
}
