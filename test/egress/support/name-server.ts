import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import ipaddr from 'ipaddr.js';

const RESPONSE_CODES = { SERVFAIL: 2, NXDOMAIN: 3 };

/**
 * A DNS server on loopback. `answer(name, family)` gives `{ addresses, ttl }`, `{ error }`, or nothing to
 * leave the query unanswered.
 */
export async function startNameServer({ onTestFinished }, answer) {
  const socket = createSocket('udp4');
  const queries = [];
  socket.on('message', async (query, from) => {
    const labels = [];
    let at = 12;
    for (; query[at] > 0; at += query[at] + 1)
      labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
    const name = labels.join('.').toLowerCase();
    const type = query.readUInt16BE(at + 1);
    const family = type === 1 ? 4 : 6;
    queries.push({ name, family });

    const found = await answer(name, family);
    if (!found) return;
    const { addresses = [], ttl = 60, error } = found;
    const records = addresses.map((address) => {
      const bytes = ipaddr.parse(address).toByteArray();
      return Buffer.from([0xc0, 12, 0, type, 0, 1, 0, 0, 0, ttl, 0, bytes.length, ...bytes]);
    });
    const code = RESPONSE_CODES[error] ?? 0;
    const head = Buffer.from([query[0], query[1], 0x81, 0x80 | code, 0, 1, 0, records.length, 0, 0, 0, 0]);
    if (open)
      socket.send(Buffer.concat([head, query.subarray(12, at + 5), ...records]), from.port, from.address);
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');

  let open = true;
  const stop = () => {
    if (open) socket.close();
    open = false;
  };
  onTestFinished(stop);
  return { server: `127.0.0.1:${socket.address().port}`, queries, stop };
}
