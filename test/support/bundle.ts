// A run starts some 150 servers, and most of a start goes into finding and linking 1,500 modules. So platforms run
// the product from a bundle. The chaos run, `dev`, the upgrade's next release and `spawnCommand` run the source.
import { execFile } from 'node:child_process';
import { cpSync, globSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { CHECKOUT, spawnCommand } from './processes.ts';
import { FEWER_COLLECTIONS } from './spare-cpu.ts';

/** What the servers and the relay load as they start. */
const SERVER_MODULES = ['cli/serve', 'api/start-api', 'workers/start-worker', 'outbox/run-relay'];

const cacheIn = (folder) => ({ NODE_COMPILE_CACHE: join(folder, 'compile-cache') });

/** A module finds its routines, assets and thread beside the place that it would have in `folder`. */
const keepPlaces = (folder) => ({
  name: 'keep-places',
  transform: {
    filter: { id: /\.ts$/, code: 'import.meta.' },
    handler(code, id) {
      const filename = join(folder, relative(CHECKOUT, id)).replace(/\.ts$/, '.js');
      const meta = { filename, dirname: dirname(filename), url: pathToFileURL(filename).href };
      return code.replace(/import\.meta\.(\w+)/g, (_, name) => JSON.stringify(meta[name]));
    },
  },
});

/** Node writes the cache at a clean exit, and most servers are killed. */
function fillCompileCache(folder) {
  const modules = [
    ...SERVER_MODULES.map((name) => `./${name}.js`),
    new URL('time/preload.ts', import.meta.url),
  ];
  const args = ['--eval', modules.map((module) => `import(${JSON.stringify(module)});`).join('')];
  return promisify(execFile)(process.execPath, args, { cwd: folder, env: cacheIn(folder) });
}

/** Joins the product and its packages into a few files in `folder`. */
export async function makeBundle(folder) {
  const filter = (file) => !file.endsWith('.ts');
  for (const path of ['api', 'src', 'package.json'])
    cpSync(join(CHECKOUT, path), join(folder, path), { recursive: true, filter });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  const threads = globSync('src/**/thread-main.ts', { cwd: CHECKOUT }).map((file) => file.slice(0, -3));
  const { build } = await import('rolldown');
  await build({
    cwd: CHECKOUT,
    input: Object.fromEntries(
      ['cli/main', ...SERVER_MODULES, ...threads].map((name) => [name, `${name}.ts`]),
    ),
    platform: 'node',
    tsconfig: false,
    // The same files of each package that Node takes.
    resolve: { mainFields: ['main'] },
    // These look for files of their own as they run.
    external: [/^(@jitl\/|quickjs-|jsonc-parser|msgpackr-extract)/],
    plugins: [keepPlaces(folder)],
    checks: { eval: false },
    treeshake: false,
    output: {
      dir: folder,
      // Even the default changes what code does: it moves a call past a template's `toString`.
      minify: false,
      keepNames: true,
      comments: false,
      // Bull Board finds its pages with it.
      intro: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
    },
  });
  await fillCompileCache(folder);
}

/** Like `spawnCommand`, from the bundle in `folder`. */
export const spawnBundled = (folder, args, env, nodeOptions = []) =>
  spawnCommand(
    args,
    { ...cacheIn(folder), ...env },
    [...FEWER_COLLECTIONS, ...nodeOptions],
    join(folder, 'cli/main.js'),
  );
