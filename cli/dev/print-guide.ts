import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Demo, SAMPLE_EVENT } from './demo.ts';
import { command, heading, table } from './terminal.ts';

/** The keys, the links, and commands that each work on their own when pasted into a shell. */
export function printGuide(demo: Demo, portalLink: string, logFile: string): void {
  const { apiUrl, adminToken, keys, organizationId } = demo;
  const curl = (token: string, method: string, path: string, body?: object): void => {
    const words = ['curl', '-w', '\\n', ...(method === 'PATCH' ? ['-X', method] : []), `${apiUrl}${path}`];
    const json = body ? ['-H', 'content-type: application/json', '-d', JSON.stringify(body)] : [];
    command([...words, '-H', `authorization: Bearer ${token}`, ...json].map(quote).join(' '));
  };

  heading('Hookwright is running');
  table([
    ['Portal', portalLink, 'works once'],
    ['Operator', `${apiUrl}/operator`, 'sign in with the admin token; it opens any portal'],
    ['API', apiUrl],
    ['Reference', `${apiUrl}/docs`],
    ['Queues', `${apiUrl}/admin/queues`, "behind the operator's sign-in"],
    ['Admin token', adminToken],
    ['Test key', keys.test],
    ['Live key', keys.live],
    ['Log', logFile],
  ]);

  heading('Publish an event, and watch it arrive here');
  curl(keys.test, 'POST', '/v1/events', SAMPLE_EVENT);
  heading('Read the delivery log');
  curl(keys.test, 'GET', '/v1/webhook-deliveries?limit=3');

  const address = `127.0.0.1:${apiUrl.endsWith(':3000') ? 3001 : 3000}`;
  heading(`Try a receiver of your own on ${address}`);
  console.log('  1. Allow that private address:');
  curl(adminToken, 'PATCH', `/v1/admin/organizations/${organizationId}`, { allowPrivateTargets: [address] });
  console.log('  2. Register it. The answer shows its secret, this once:');
  curl(keys.test, 'POST', '/v1/webhook-endpoints', {
    url: `http://${address}/`,
    eventTypes: [SAMPLE_EVENT.type],
  });
  console.log('  3. Start your server, or this example, and publish again:');
  command(`WEBHOOK_SECRET=whsec_… PORT=${address.split(':')[1]} node ${quote(exampleReceiver())}`);

  console.log('\nCtrl-C stops everything. Your data is kept.\n');
}

function quote(word: string): string {
  return /^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** examples/ is two folders up in a checkout, and three in a package, where this file is under dist/. */
function exampleReceiver(): string {
  const top = import.meta.filename.endsWith('.ts') ? '../..' : '../../..';
  const file = fileURLToPath(new URL(`${top}/examples/receiver.mjs`, import.meta.url));
  const nearby = relative(process.cwd(), file);
  return nearby.startsWith('..') ? file : nearby;
}
