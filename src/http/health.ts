import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';

const CHECK_TIMEOUT_MS = 2000;

/** `/healthz` always answers 200, and `/readyz` only while the servers that it needs answer. */
export function healthRoutes(needs: Record<string, () => Promise<unknown>>, stopping: AbortSignal): Hono {
  const answers = (check: () => Promise<unknown>): Promise<boolean> =>
    Promise.race([check().then(() => true), sleep(CHECK_TIMEOUT_MS, false, { ref: false })]).catch(
      () => false,
    );

  async function trouble(): Promise<string | undefined> {
    if (stopping.aborted) return 'This process is stopping.';
    const checked = await Promise.all(Object.values(needs).map(answers));
    const away = Object.keys(needs).filter((_, index) => !checked[index]);
    return away.length > 0 ? `No answer from ${away.join(' or ')}.` : undefined;
  }

  return new Hono()
    .get('/healthz', (c) => c.json({ status: 'ok' }))
    .get('/readyz', async (c) => {
      const message = await trouble();
      if (!message) return c.json({ status: 'ready' });
      return c.json({ error: { code: 'unavailable', message } }, 503, { 'retry-after': '2' });
    });
}
