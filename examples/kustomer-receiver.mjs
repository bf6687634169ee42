// Receives webhooks in the `kustomer` profile. Needs Node 20 or later, and no packages.
//
//   WEBHOOK_SECRET=TOKEN PORT=3000 node examples/kustomer-receiver.mjs
//
// It serves plain HTTP, so put a web server in front of it for HTTPS. HOST defaults to 127.0.0.1.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const { WEBHOOK_SECRET = '', HOST = '127.0.0.1', PORT = '3000' } = process.env;
if (!WEBHOOK_SECRET) {
  console.error("Set WEBHOOK_SECRET to the webhook's token.");
  process.exit(1);
}

const MAX_BODY_BYTES = 2 * 1024 * 1024; // An event is at most 1 MiB, plus its envelope.

// This format signs no time, so only the id stops a replay. In production, make it a unique column.
const seenEventIds = new Set();

/** @param {import('node:http').IncomingMessage} request */
async function receive(request) {
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) return 413;
  // The bytes as they arrived. JSON that was parsed and written again won't verify.
  const body = await buffer(request);
  const expected = Buffer.from(createHmac('sha256', WEBHOOK_SECRET).update(body).digest('hex'));
  const offered = Buffer.from(String(request.headers['x-kustomer-webhook-signature']));
  if (offered.length !== expected.length || !timingSafeEqual(offered, expected)) {
    console.log('rejected');
    return 401;
  }

  // Route on `name`, which is signed. The X-Kustomer-Webhook-Event header is not.
  const { id, name } = JSON.parse(body.toString());
  console.log(`${id} ${seenEventIds.has(id) ? 'duplicate' : 'verified'} ${name}`);
  seenEventIds.add(id);
  // Store or queue a new event here, and do the slow work later: the sender waits ten seconds at most.
  return 204;
}

createServer(async (request, response) => {
  const status = await receive(request).catch((error) => {
    console.error(error);
    return 500; // The sender will try again.
  });
  response.writeHead(status).end();
}).listen(Number(PORT), HOST, () => console.error(`Listening on http://${HOST}:${PORT}`));
