import { conflict, type Refusal } from '../errors/refusal.ts';

export const PING_TYPE = 'webhook.ping';

export function pingIsSentOnce(): Refusal {
  return conflict('is_ping', 'A ping is sent only once. Ping the endpoint again instead.');
}
