import { Hono } from 'hono';
import { sharingRuns, waitAtMost } from '../waiting/waiting.ts';

const CHECK_TIMEOUT_MS = 2000;

/**
 * `/healthz` always answers 200, and `/readyz` only while the process can do its job. Each of `needs` tries one
 * server, and throws a reason that anyone may read.
 */
export function healthRoutes(needs: Record<string, () => Promise<unknown>>, stopping: AbortSignal): Hono {
  async function reasonFrom([server, check]: [string, () => Promise<unknown>]): Promise<string> {
    const reason = check().then(
      () => '',
      (error: Error) => String(error.message.split('\n')[0]),
    );
    return (await waitAtMost(CHECK_TIMEOUT_MS, reason)) ?? `No answer from ${server}.`;
  }

  // The checks write, so requests that come together share them.
  const checkAll = sharingRuns(() => Promise.all(Object.entries(needs).map(reasonFrom)));
  const whyNotReady = async (): Promise<string> =>
    stopping.aborted ? 'This process is stopping.' : (await checkAll()).filter(Boolean).join(' ');

  return new Hono()
    .get('/healthz', (c) => c.json({ status: 'ok' }))
    .get('/readyz', async (c) => {
      const message = await whyNotReady();
      if (!message) return c.json({ status: 'ready' });
      return c.json({ error: { code: 'unavailable', message } }, 503, { 'retry-after': '2' });
    });
}
