// A run starts some 150 servers, and most of a start goes into finding, linking and compiling 1,500 modules. So platforms
// run the product from a bundle. The chaos run, `dev`, the upgrade's next release and `spawnCommand` run the source.
import { cpSync, existsSync, globSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CHECKOUT, spawnCommand } from './processes.ts';
import { FEWER_COLLECTIONS } from './spare-cpu.ts';

const RUNNER = 'run-bundle.cjs';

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

/** The entrypoint ends in an `await`, which a script may have only inside a function. */
const wrapAwait = {
  name: 'wrap-await',
  transform: {
    filter: { id: /cli\/main\.ts$/ },
    handler: (code) => code.replace(/^try \{.*/ms, '(async () => {$&})();'),
  },
};

/** Joins the product and its packages into one script in `folder`, and each of its threads into a few modules. */
export async function makeBundle(folder) {
  const filter = (file) => !file.endsWith('.ts');
  for (const path of ['api', 'src', 'package.json'])
    cpSync(join(CHECKOUT, path), join(folder, path), { recursive: true, filter });
  cpSync(join(import.meta.dirname, RUNNER), join(folder, RUNNER));
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  const { build } = await import('rolldown');
  const bundle = (input, output) =>
    build({
      cwd: CHECKOUT,
      input,
      platform: 'node',
      tsconfig: false,
      // The same files of each package that Node takes.
      resolve: { mainFields: ['main'] },
      // These look for files of their own as they run.
      external: [/^(@jitl\/|quickjs-|jsonc-parser|msgpackr-extract)/],
      plugins: [keepPlaces(folder), wrapAwait],
      // MikroORM finds its own packages with it.
      transform: { define: { 'import.meta.resolve': 'require.resolve' } },
      checks: { eval: false },
      treeshake: false,
      // Even the default minifying changes what code does: it moves a call past a template's `toString`.
      output: { minify: false, keepNames: true, comments: false, ...output },
    });
  const threads = globSync('src/**/thread-main.ts', { cwd: CHECKOUT }).map((file) => [
    file.slice(0, -3),
    file,
  ]);
  await Promise.all([
    bundle('cli/main.ts', {
      file: join(folder, 'main.cjs'),
      format: 'cjs',
      strict: true,
      codeSplitting: false,
      dynamicImportInCjs: false,
    }),
    bundle(Object.fromEntries(threads), { dir: folder }),
  ]);
}

/** Like `spawnCommand`, from the bundle in `folder`. */
export function spawnBundled(folder, args, env, nodeOptions = []) {
  const started = spawnCommand(args, env, [...FEWER_COLLECTIONS, ...nodeOptions], join(folder, RUNNER));
  return {
    ...started,
    /** Ends it at once. The first of its command exits instead, and so leaves its compiled code to the later ones. */
    discard() {
      if (existsSync(join(folder, `${args[0]}.cache`))) return started.stop('SIGKILL');
      started.child.kill('SIGUSR2');
      // A test may have frozen it.
      return started.stop('SIGCONT');
    },
  };
}
