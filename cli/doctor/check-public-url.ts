import { isLoopback } from '../../src/egress/address-kinds.ts';
import { publicUrl } from '../../src/settings/read-settings.ts';
import type { Settings } from '../../src/settings/settings-schema.ts';
import { type Finding, ok, warning } from './finding.ts';

const TIMEOUT_MS = 5000;

export async function checkPublicUrl(settings: Settings): Promise<Finding> {
  const url = publicUrl(settings);
  const warn = (text: string, cure: string): Finding => warning('public-url', text, cure);
  if (!settings.PUBLIC_URL) {
    return warn(
      `PUBLIC_URL is not set, so portal links and sources' URLs lead to ${url}.`,
      'Set it to where customers reach the API, on workers too.',
    );
  }
  const { protocol, hostname } = new URL(url);
  if (protocol === 'http:' && !isLoopback(hostname))
    return warn(
      'PUBLIC_URL is plain HTTP, so keys and sessions travel in clear.',
      'Put TLS in front of the API, and use https://.',
    );

  const answer = await fetch(`${url}/healthz`, {
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  })
    .then(async (response) =>
      (await response.text()) === '{"status":"ok"}'
        ? undefined
        : `something else answers, with ${response.status}`,
    )
    .catch((error: Error) => (error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.message);
  return answer
    ? warn(
        `No Hookwright API answers at PUBLIC_URL from here: ${answer}.`,
        "If the API runs, check the name, the certificate and the proxy, which must take PUBLIC_URL's path off each request.",
      )
    : ok('public-url', 'A Hookwright API answers at PUBLIC_URL.');
}
