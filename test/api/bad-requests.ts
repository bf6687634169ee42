import * as fc from 'fast-check';
import { z } from 'zod';

const TEXTS = [
  '',
  ' ',
  '\0',
  'a\0b',
  "? $1 ' \\",
  '%',
  '{a,"b"}',
  'NULL',
  '__proto__',
  'constructor',
  '👩‍👩‍👧',
];
const TIMES = [
  '0001-01-01T00:00:00Z',
  '9999-12-31T23:59:59.999Z',
  '0000-01-01T00:00:00Z',
  '2026-02-30T00:00:00Z',
];
const NUMBERS = [
  '0',
  '-1',
  '0.5',
  '1e-400',
  '2147483648',
  '9007199254740991',
  '-9007199254740991',
  '1e30',
  '1e999',
];

/** As JSON text, since no JavaScript value is written as some of them. */
const JSON_VALUES = [
  ...[...TEXTS, ...TIMES, '\ud83d', 'x'.repeat(5000)].map((text) => JSON.stringify(text)),
  ...NUMBERS,
  ...['null', 'true', '[]', '{}', '[null]', '["\\u0000"]', '["\\udc00"]', '[1e999]', '[[]]'],
  ...[
    '{"__proto__":{"a":1}}',
    '{"\\u0000":"\\u0000"}',
    '{"\\ud83d":"\\ud83d"}',
    '{"toString":1}',
    '{"$gt":""}',
  ],
  `${'{"a":'.repeat(150)}1${'}'.repeat(150)}`,
];

const CURSORS = [
  ...JSON_VALUES.filter((json) => json.length < 100),
  ...NUMBERS.flatMap((number) => [`[${number},1]`, `[1,${number}]`]),
  '"ffffffff-ffff-ffff-ffff-ffffffffffff"',
].map((json) => Buffer.from(json).toString('base64url'));

/** As they stand in a URL. */
const URL_VALUES = [
  ...[...TEXTS, ...TIMES, 'x'.repeat(3000)].map(encodeURIComponent),
  ...NUMBERS,
  ...[
    '%',
    '%zz',
    '%ff',
    '%E0%A4%A',
    '%ED%A0%BD',
    '%2F',
    '%252e',
    'a&a=1',
    '00000000-0000-0000-0000-000000000000',
  ],
];

const HOLE = 'the bad value goes here';

function fieldsOf(schema) {
  const { properties = {} } = schema ? z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) : {};
  return Object.keys(properties);
}

/** The value once for each place in it, with a hole at that place. */
function withHoles(value) {
  if (typeof value !== 'object' || value === null) return [HOLE];
  const put = (key, inner) => (Array.isArray(value) ? value.with(key, inner) : { ...value, [key]: inner });
  return [
    HOLE,
    ...Object.keys(value).flatMap((key) => withHoles(value[key]).map((inner) => put(key, inner))),
  ];
}

/** Makes `{url, body}` from a good request by spoiling one part of it. */
export function badRequests(route, { path, query, body }) {
  const good = { url: `${path}?${new URLSearchParams(query)}`, body: body && JSON.stringify(body) };
  const oneOf = (values) => fc.constantFrom(...values);
  const withQuery = (name, value) => {
    const { [name]: _, ...others } = query;
    return { ...good, url: `${path}?${new URLSearchParams(others)}&${name}=${value}` };
  };
  const kinds = [];
  const add = (weight, places, values, spoil) => {
    if (places.length === 0) return;
    kinds.push({ weight, arbitrary: fc.tuple(oneOf(places), oneOf(values)).map((pair) => spoil(...pair)) });
  };

  const names = fieldsOf(route.query);
  add(1, ['__proto__', 'constructor', '%00', '%'], URL_VALUES, withQuery);
  add(4, names, URL_VALUES, withQuery);
  add(
    4,
    names.filter((name) => ['cursor', 'after'].includes(name)),
    CURSORS,
    withQuery,
  );

  const parameters = route.path.split('/').flatMap((part, index) => (part.startsWith(':') ? [index] : []));
  add(3, parameters, URL_VALUES, (index, value) => ({
    ...good,
    url: good.url.replace(path, () => path.split('/').with(index, value).join('/')),
  }));

  if (body) {
    const added = [...fieldsOf(route.body), '__proto__', '\0'].map((name) => ({ ...body, [name]: HOLE }));
    add(10, [...withHoles(body), ...added], JSON_VALUES, (holed, json) => ({
      ...good,
      body: JSON.stringify(holed).replace(`"${HOLE}"`, () => json),
    }));
    const broken = [
      good.body.slice(0, -1),
      `${good.body}}`,
      '\0',
      Buffer.from(good.body, 'utf16le'),
      Buffer.of(0xff),
    ];
    add(1, [good], broken, (request, text) => ({ ...request, body: text }));
  }
  return fc.oneof(...kinds);
}
