// Receives webhooks in the `custas` profile. Needs Node 20 or later, and no packages.
//
//   WEBHOOK_SECRET=whsec_… PORT=3000 node examples/receiver.mjs
//
// TLS_CERT and TLS_KEY, the paths of two PEM files, make it serve HTTPS. HOST defaults to 127.0.0.1.
import { createHmac, timingSafeEqual } from 'node:crypto';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';

const { WEBHOOK_SECRET = '', HOST = '127.0.0.1', PORT = '3000', TLS_CERT, TLS_KEY } = process.env;
if (!WEBHOOK_SECRET || Boolean(TLS_CERT) !== Boolean(TLS_KEY)) {
  console.error("Set WEBHOOK_SECRET to the endpoint's secret, and for HTTPS both TLS_CERT and TLS_KEY.");
  process.exit(1);
}

const TOLERANCE_SECONDS = 5 * 60;
const MAX_BODY_BYTES = 2 * 1024 * 1024; // An event is at most 1 MiB, plus its envelope.

// In production, make this a unique column in your database, written together with the event.
const seenEventIds = new Set();

/**
 * @param {http.IncomingHttpHeaders} headers
 * @param {Buffer} body The bytes as they arrived. JSON that was parsed and written again won't verify.
 */
function isAuthentic(headers, body) {
  const timestamp = String(headers['custas-timestamp']);
  const digest = createHmac('sha256', WEBHOOK_SECRET).update(`${timestamp}.`).update(body).digest('hex');
  const expected = Buffer.from(`v1=${digest}`);
  const offered = Buffer.from(String(headers['custas-signature']));
  const isRecent = Math.abs(Date.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS;
  return isRecent && offered.length === expected.length && timingSafeEqual(offered, expected);
}

/** @param {http.IncomingMessage} request */
async function receive(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  const body = Buffer.concat(chunks);
  if (size > MAX_BODY_BYTES || !isAuthentic(request.headers, body)) {
    // Anyone can write this header, so it is good for a log line and nothing more.
    console.log(`${String(request.headers['custas-event-id'] ?? '-').replace(/[^\w:-]/g, '?')} rejected`);
    return 401;
  }

  const event = JSON.parse(body.toString());
  console.log(`${event.id} ${seenEventIds.has(event.id) ? 'duplicate' : 'verified'} ${event.type}`);
  seenEventIds.add(event.id);
  // Store or queue a new event here, and do the slow work later: the sender waits ten seconds at most.
  return 204;
}

/** @type {http.RequestListener} */
const listener = async (request, response) => {
  const status = await receive(request).catch((error) => {
    console.error(error);
    return 500; // The sender will try again.
  });
  response.writeHead(status).end();
};

const tls = TLS_CERT && TLS_KEY ? { cert: readFileSync(TLS_CERT), key: readFileSync(TLS_KEY) } : undefined;
const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
server.listen(Number(PORT), HOST, () => {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  console.error(`Listening on ${tls ? 'https' : 'http'}://${HOST}:${port}`);
});
