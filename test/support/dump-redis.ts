import { queuePrefix } from '../../queues/queues.ts';

/** All that Redis holds for the platform, as text. */
export async function dumpRedis({ redis, sql }) {
  const readers = {
    string: (key) => redis.get(key),
    hash: (key) => redis.hgetall(key),
    list: (key) => redis.lrange(key, 0, -1),
    set: (key) => redis.smembers(key),
    zset: (key) => redis.zrange(key, 0, -1),
    stream: (key) => redis.xrange(key, '-', '+'),
    none: () => null,
  };
  const [{ id }] = await sql('select id from installation');
  const keys = await redis.keys(`${queuePrefix(id)}*`);
  return JSON.stringify(
    await Promise.all(keys.map(async (key) => [key, await readers[await redis.type(key)](key)])),
  );
}
