import { CommandError } from './command-error.ts';
import { harmless } from './harmless-text.ts';
import type { Remote } from './remote-command.ts';

async function latestAttempt({ client }: Remote, deliveryId: string): Promise<string> {
  const [latest] = (await client.listAttempts(deliveryId, { limit: 1 })).data;
  if (!latest) throw new CommandError('This delivery has had no attempt yet, so nothing has been sent.');
  return latest.id;
}

/** Prints what an attempt sent. A pipe gets the body's very bytes, and a terminal nothing that it would obey. */
export async function printRequest(
  remote: Remote,
  deliveryId: string,
  attemptId: string | undefined,
  options: { body?: boolean },
): Promise<void> {
  const { client, output } = remote;
  if (output.json && options.body) throw new CommandError('Give either --json or --body.');
  const request = await client.getAttemptRequest(
    deliveryId,
    attemptId ?? (await latestAttempt(remote, deliveryId)),
  );
  if (output.json) return output.record(request);

  const { url, headers, body, bodyBase64 = '' } = request;
  const bytes = body === null ? Buffer.from(bodyBase64, 'base64') : Buffer.from(body);
  const head = [`POST ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  if (!options.body) process.stdout.write(`${head.map(harmless).join('\n')}\n\n`);
  process.stdout.write(
    process.stdout.isTTY ? `${bytes.toString().split('\n').map(harmless).join('\n')}\n` : bytes,
  );
}
