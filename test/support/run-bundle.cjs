// Runs the bundle beside it. Node's own compile cache has only a module's top level, since it is made before the
// module runs. This one is made at an exit, so it has every function that the command came to call.
const { existsSync, readFileSync, renameSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { setFlagsFromString } = require('node:v8');
const { Script } = require('node:vm');

const filename = join(__dirname, 'main.cjs');
const cache = join(__dirname, `${process.argv[2]}.cache`);
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
const source = `(function (require, exports, __filename) {${readFileSync(filename, 'utf8')}\n})`;
const script = new Script(source, { filename, cachedData });

process.on('SIGUSR2', () => process.exit());
process.on('exit', () => {
  if (existsSync(cache)) return;
  // A server sets this flag, and V8 takes a cache only under the flags that it was made with.
  setFlagsFromString('--heap-growing-percent=0');
  writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
  renameSync(`${cache}.${process.pid}`, cache);
});
script.runInThisContext()(require, {}, filename);
