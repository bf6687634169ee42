// Nothing here connects: a URL that was misread would be looked up.
import * as fc from 'fast-check';
import { createTransport } from 'nodemailer';
import pg from 'pg';
import { expect, test } from 'vitest';
import { parseRedisUrl, redisAddressOf } from '../../src/input/redis-url.ts';
import { readPostgresUrl } from '../../src/input/server-url.ts';
import { BadSettings, ownPorts, readSettings } from '../../src/settings/read-settings.ts';

const REQUIRED = {
  DATABASE_URL: 'postgres://db.test/app',
  REDIS_URL: 'redis://cache.test',
  ENCRYPTION_KEY: Buffer.alloc(32).toString('base64'),
  MAIL_FROM: 'alerts@example.com',
};
const read = (name, url) => readSettings({ ...REQUIRED, [name]: url }, 'worker')[name];
const refusalOf = (name) =>
  new BadSettings([
    `${name} can't be read safely. Percent-encode the password and the user name: ` +
      '/ is %2F, ? is %3F, # is %23, @ is %40 and % is %25',
  ]);

function byPostgres(url) {
  const { host, password } = new pg.Client(url);
  return { host, password };
}
function byRedis(url) {
  const { hosts, password } = redisAddressOf(url);
  return { host: hosts[0].host, password };
}
function byMailer(url) {
  const { host, auth } = createTransport(url).options;
  return { host, password: auth.pass };
}
function byUrl(url) {
  const { hostname, password } = new URL(url);
  return { host: hostname, password: decodeURIComponent(password) };
}

/** Each setting, its URL, and what its driver makes of that. */
const SETTINGS = [
  ['DATABASE_URL', 'postgres://app:*@server.test/x?options=-c search_path=hooks', byPostgres],
  ['REDIS_URL', 'rediss://:*@server.test:6380/2', byRedis],
  ['REDIS_URL', 'redis+sentinel://app:*@server.test:26379,two.test/main', byRedis],
  ['SMTP_URL', 'smtps://me@example.com:*@server.test', byMailer],
  ['EGRESS_PROXY', 'http://app:*@server.test:3128', byUrl],
  ['OTEL_EXPORTER_OTLP_ENDPOINT', 'https://app:*@server.test/otlp', byUrl],
];
const passwords = fc.string({ unit: fc.constantFrom(...'/?#@%:&=+,[]\\ \tabcF0129é'), minLength: 1 });
const examples = ['ab/cd+ef=', '1234/abc', '12?x=y', '80#x', 'p@ss/word', 'p@ss', '/', '100%', 'a\\b'].map(
  (one) => [one],
);

test.for(SETTINGS)(
  '%s as %s: a password is read whole, or refused with none of it shown',
  async ([name, form, drive]) => {
    const withPassword = (text) =>
      read(
        name,
        form.replace('*', () => text),
      );
    const check = (password) => {
      const clean = { host: 'server.test', password };
      expect(drive(withPassword(encodeURIComponent(password)))).toEqual(clean);
      if (/[/?#]/.test(password)) expect(() => withPassword(password)).toThrow(refusalOf(name));
      else if (!/%[\da-f]{2}/i.test(password)) expect(drive(withPassword(password))).toEqual(clean);
    };
    await fc.assert(fc.property(passwords, check), { seed: 12, numRuns: 60, examples });
  },
);

test.for([
  'postgres://app:50%25%@db.test/x',
  'postgres://app:%ff@db.test/x',
  'postgres://a/pp:secret@db.test/x',
  'postgres://db.test/x?password=sec#ret',
])('%s is ambiguous', (url) => expect(() => read('DATABASE_URL', url)).toThrow(refusalOf('DATABASE_URL')));

test.for([
  ['postgres://db.test:5432/x?user=me@corp.test&password=a@b', 'db.test', 'a@b'],
  ['POSTGRESQL://app:secret@[::1]:5432/x\r\n', '::1', 'secret'],
  ['postgres://app:secret@/x?host=/run/postgresql', '/run/postgresql', 'secret'],
  ['postgres://app:secret@%2Frun%2Fpostgresql/x', '/run/postgresql', 'secret'],
])('%j leads where it says', ([url, host, password]) =>
  expect(byPostgres(readPostgresUrl(url).url)).toEqual({ host, password }),
);

test.for([
  ['DATABASE_URL', 'postgres://app:hunter2/x', 'bad host or port'],
  ['DATABASE_URL', 'app:hunter2@db.test/x', 'starts with postgres://'],
  ['REDIS_URL', 'redis://:hunter2', 'bad host or port'],
  ['REDIS_URL', 'redis://:hunter2@one.test,two.test', 'bad host or port'],
  ['REDIS_URL', 'redis://cache.test/hunter2', 'no database number'],
  ['REDIS_URL', 'redis+sentinel://:hunter2@one.test,/main', 'bad host or port'],
  ['REDIS_URL', 'redis+sentinel://:hunter2@one.test:26379', "the primary's name"],
  ['EGRESS_PROXY', 'http://app:hunter2@proxy.test/path', 'a URL like http://proxy'],
])('%s refuses %s', ([name, url, reason]) => {
  expect(() => read(name, url)).toThrow(reason);
  expect(() => read(name, url)).not.toThrow('hunter2');
});

test('a Redis URL gives its database, its TLS and its parameters', () => {
  expect(parseRedisUrl('REDISS://app:secret@[::1]/3?family=6')).toEqual({
    hosts: [{ host: '::1', port: 6379 }],
    username: 'app',
    password: 'secret',
    tls: true,
    db: 3,
    family: 6,
  });
  expect(parseRedisUrl('redis://cache.test/?db=4&password=a@b')).toMatchObject({
    db: 4,
    password: 'a@b',
    tls: false,
  });
});

test("sentinels get the primary's password unless they have a login of their own", () => {
  const url = 'redis+sentinel://app:secret@one.test:5000, [::1]/my%20main/2';
  expect(parseRedisUrl(url)).toMatchObject({
    hosts: [
      { host: 'one.test', port: 5000 },
      { host: '::1', port: 26_379 },
    ],
    username: 'app',
    db: 2,
    sentinel: { name: 'my main', username: undefined, password: 'secret' },
  });
  expect(parseRedisUrl(`${url}?sentinelUsername=watch&sentinelPassword=other`)).toMatchObject({
    password: 'secret',
    sentinel: { username: 'watch', password: 'other' },
  });
  expect(ownPorts({ ...REQUIRED, PORT: 8080, REDIS_URL: url })).toEqual([8080, 5432, 5000, 26_379, 6379]);
});
