// Receives webhooks in the `standard` profile. Needs Node 20 or later, and no packages.
//
//   WEBHOOK_SECRET=whsec_… PORT=3000 node examples/standard-receiver.mjs
//
// It serves plain HTTP, so put a web server in front of it for HTTPS. HOST defaults to 127.0.0.1.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const { WEBHOOK_SECRET = '', HOST = '127.0.0.1', PORT = '3000' } = process.env;
const KEY = Buffer.from(WEBHOOK_SECRET.replace(/^whsec_/, ''), 'base64');
if (KEY.length === 0) {
  console.error("Set WEBHOOK_SECRET to the endpoint's secret.");
  process.exit(1);
}

const TOLERANCE_SECONDS = 5 * 60;
const MAX_BODY_BYTES = 2 * 1024 * 1024; // An event is at most 1 MiB, plus its envelope.

// In production, make this a unique column in your database, written together with the event.
const seenEventIds = new Set();

/**
 * @param {import('node:http').IncomingHttpHeaders} headers
 * @param {Buffer} body The bytes as they arrived. JSON that was parsed and written again won't verify.
 */
function isAuthentic(headers, body) {
  const { 'webhook-id': id, 'webhook-timestamp': timestamp, 'webhook-signature': signatures } = headers;
  const digest = createHmac('sha256', KEY).update(`${id}.${timestamp}.`).update(body).digest('base64');
  const expected = Buffer.from(`v1,${digest}`);
  // While two secrets overlap, there is a signature for each.
  const matches = String(signatures)
    .split(' ')
    .map((signature) => Buffer.from(signature))
    .some((offered) => offered.length === expected.length && timingSafeEqual(offered, expected));
  return matches && Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS;
}

/** @param {import('node:http').IncomingMessage} request */
async function receive(request) {
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) return 413;
  const body = await buffer(request);
  if (!isAuthentic(request.headers, body)) {
    console.log('rejected');
    return 401;
  }

  const id = request.headers['webhook-id'];
  console.log(`${id} ${seenEventIds.has(id) ? 'duplicate' : 'verified'} ${JSON.parse(body.toString()).type}`);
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
