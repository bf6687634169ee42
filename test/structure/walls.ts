import { basename, dirname, join } from 'node:path';

/** From the top. A folder of `src` may import those of its own layer and below. */
const LAYERS = [
  ['installation'],
  'alerts audit branding catalog endpoints erasure events feed kustomer log metrics operator-profiles organizations portal retention sources'.split(
    ' ',
  ),
  ['context'],
  ['engine'],
  ['egress', 'filters', 'profiles', 'senders', 'transforms'],
  [
    'db',
    'errors',
    'http',
    'input',
    'json',
    'logging',
    'processes',
    'secrets',
    'settings',
    'threads',
    'waiting',
  ],
];
const DOOR = 'src/engine/engine.ts';
/** The routines of the engine that a feature's routine may call. They touch no gate, and make no job. */
const OPEN_ROUTINES = ['raise_alert', 'owed_deliveries'];

const inSrc = (file) => file.startsWith('src/');
const inEngine = (file) => file.startsWith('src/engine/');
const isMigration = (file) => file.startsWith('src/db/migrations/');
const layerOf = (file) => LAYERS.findIndex((folders) => folders.includes(file.split('/')[1]));
const withoutComments = (text) => text.replace(/\/\*[\s\S]*?\*\/|(?:^|\s)(?:\/\/|--) .*/g, '');

function importsOf(file, text) {
  return [...text.matchAll(/\b(?:from|import)\s*\(?'(\.[^']+)'/g)].map(([, path]) =>
    join(dirname(file), path),
  );
}

/** A folder and a folder inside it count as two. Returns the folders that are in a circle. */
function inCircles(edges) {
  let left = edges.filter(([from, to]) => from !== to);
  for (let before; before !== left.length; ) {
    before = left.length;
    const [starts, ends] = [0, 1].map((side) => new Set(left.map((edge) => edge[side])));
    left = left.filter(([from, to]) => ends.has(from) && starts.has(to));
  }
  return [...new Set(left.flat())].sort();
}

function* importFaults(files) {
  const edges = [];
  for (const [file, text] of files) {
    if (inSrc(file) && layerOf(file) < 0) yield `${file} is in no layer`;
    for (const target of importsOf(file, text)) {
      if (inEngine(target) && !inEngine(file) && target !== DOOR)
        yield `${file} goes round the engine's door`;
      if (!inSrc(file)) continue;
      if (!inSrc(target) || layerOf(target) < layerOf(file))
        yield `${file} imports ${target}, which is above it`;
      else edges.push([dirname(file), dirname(target)]);
    }
  }
  const circle = inCircles(edges);
  if (circle.length > 0) yield `these import each other in a circle: ${circle.join(', ')}`;
}

const ENGINE_WORK = [
  [
    'writes a table of the engine',
    /\b(insert\s+into|update|delete\s+from|truncate|merge\s+into)\s+(gates|meters|tenant_meters|open_deliveries|busy_tenants|endpoint_tasks)\b/i,
  ],
  ['writes a table of the engine', /\.(create|insert\w*|upsert\w*|native(Update|Delete))\(\s*Gate\b/],
  [
    'locks a tenant',
    /\bfrom\s+tenants\b(?:[^;`()]|\([^;`]*?\))*?\bfor\s+(no key )?update\b|\bupdate\s+tenants\b|\(Tenant,[^;]*lockMode/i,
  ],
  ['makes a job', /(?<!#)\benqueue\(|\.addBulk\(/],
];

function* engineFaults(files) {
  for (const [file, text] of files) {
    if (inEngine(file) || isMigration(file)) continue;
    const code = withoutComments(text);
    for (const [deed, pattern] of ENGINE_WORK) {
      // The queues carry out what the engine orders.
      if (deed === 'makes a job' && file.startsWith('queues/')) continue;
      if (pattern.test(code)) yield `${file} ${deed}`;
    }
  }
}

function* routineFaults(files) {
  const code = [...files]
    .filter(([file]) => !isMigration(file))
    .map(([file, text]) => [file, withoutComments(text)]);
  for (const home of [...files.keys()].filter((file) => file.endsWith('.sql'))) {
    const name = basename(home, '.sql').replaceAll('-', '_');
    const [typed, mention] = [new RegExp(`[rR]outine\\(\\s*'${name}'`, 'g'), new RegExp(`\\b${name}\\b`)];
    let typedFunctions = 0;
    let callers = 0;
    for (const [file, text] of code) {
      if (file === home || !text.includes(name) || !mention.test(text)) continue;
      if (file.endsWith('.sql')) {
        if (!text.includes(`${name}(`)) continue;
        callers += 1;
        if (layerOf(home) < layerOf(file)) yield `${file} calls ${name}, which is above it`;
        if (inEngine(home) && !inEngine(file) && !OPEN_ROUTINES.includes(name))
          yield `${file} goes round the engine's door`;
        continue;
      }
      if (dirname(file) === dirname(home)) typedFunctions += text.match(typed)?.length ?? 0;
      if (mention.test(dirname(file) === dirname(home) ? text.replace(typed, '') : text))
        yield `${file} calls ${name} by its name`;
    }
    if (typedFunctions > 1) yield `${name} has ${typedFunctions} typed functions`;
    if (typedFunctions + callers === 0) yield `nothing calls ${name}`;
  }
}

/** The breaches of the first three rules of docs/architecture.md, given the product's files by path. */
export const breachesOf = (files) => [
  ...importFaults(files),
  ...engineFaults(files),
  ...routineFaults(files),
];
