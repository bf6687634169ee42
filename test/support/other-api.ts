import { findFreePort } from '../../cli/dev/free-port.ts';
import { apiClient } from './api-client.ts';

/** Starts a second API process on the platform's database, and returns a maker of clients for it. */
export async function startOtherApi(platform, env = {}) {
  const { url } = await platform.startApi({ PORT: String(await findFreePort()), ...env });
  return (token, headers) => apiClient(() => url, token, headers);
}
