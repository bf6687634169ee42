import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline/promises';
import { findPostgresFolder, findProgram } from './find-program.js';
import { SetUpError } from './set-up-error.js';

/**
 * @typedef {object} Program
 * @property {string} name
 * @property {string} apt Its package in Debian and Ubuntu.
 * @property {string} brew Its formula in Homebrew.
 * @property {() => string | undefined} find
 * @property {string} [urlSetting] The setting that names a running server, and so makes it needless.
 */

/**
 * @param {string} [postgresSetting]
 * @param {string} [redisSetting]
 * @returns {Program[]}
 */
export function servers(postgresSetting, redisSetting) {
  return [
    {
      name: 'PostgreSQL',
      apt: 'postgresql',
      brew: 'postgresql@17',
      find: findPostgresFolder,
      urlSetting: postgresSetting,
    },
    { ...tool('redis-server', 'redis-server', 'redis'), name: 'Redis', urlSetting: redisSetting },
  ];
}

/**
 * @param {string} name The command, to be found on PATH.
 * @param {string} [apt]
 * @param {string} [brew]
 * @returns {Program}
 */
export function tool(name, apt = name, brew = name) {
  return { name, apt, brew, find: () => findProgram(name) };
}

/** @type {Program} Debian keeps it off an ordinary user's PATH. */
export const PGBOUNCER = {
  ...tool('pgbouncer'),
  name: 'PgBouncer',
  find: () => findProgram('pgbouncer') ?? findProgram('pgbouncer', ['/usr/sbin']),
};

/**
 * Installs those of the programs that are missing, asking first if there is a terminal to ask on.
 * @param {Program[]} programs
 * @returns {Promise<void>}
 */
export async function ensurePrograms(programs) {
  const findMissing = () => programs.filter((p) => !(p.urlSetting && process.env[p.urlSetting]) && !p.find());
  const missing = findMissing();
  if (missing.length === 0) return;

  const commands = installCommands(missing);
  if (commands.length > 0) {
    const lines = commands.map((command) => `  ${command.join(' ')}`).join('\n');
    console.error(`Hookwright needs ${list(missing.map((p) => p.name))}. Installing with:\n${lines}`);
    if (!process.stdin.isTTY || (await confirm())) commands.forEach(run);
  }
  // What counts is the outcome: `apt-get update` fails over one stale source, yet the install may work.
  const stillMissing = findMissing();
  if (stillMissing.length > 0) throw new SetUpError(advice(stillMissing));
}

/**
 * @param {Program[]} missing
 * @returns {string[][]} Nothing if we have no way to install.
 */
function installCommands(missing) {
  const isRoot = process.getuid?.() === 0;
  if (findProgram('apt-get') && (isRoot || canSudo())) {
    const apt = isRoot ? ['apt-get'] : ['sudo', 'apt-get'];
    return [
      [...apt, 'update', '-qq'],
      [...apt, 'install', '-qq', '--no-install-recommends', ...missing.map((p) => p.apt)],
    ];
  }
  return findProgram('brew') && !isRoot ? [['brew', 'install', ...missing.map((p) => p.brew)]] : [];
}

/** @returns {boolean} Without a terminal, sudo must not need a password. */
function canSudo() {
  if (!findProgram('sudo')) return false;
  return process.stdin.isTTY || spawnSync('sudo', ['-n', 'true']).status === 0;
}

/**
 * @param {string[]} command
 * @returns {void}
 */
function run([program = '', ...args]) {
  spawnSync(program, args, {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    stdio: [process.stdin.isTTY ? 'inherit' : 'ignore', process.stderr, process.stderr],
  });
}

/** @returns {Promise<boolean>} Ctrl-C and Ctrl-D mean no. */
async function confirm() {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  /** @type {string} */
  const answer = await new Promise((resolve) => {
    terminal.once('close', () => resolve('no'));
    terminal.question('Go ahead? [Y/n] ').then(resolve, () => resolve('no'));
  });
  terminal.close();
  return /^(y|yes|)$/i.test(answer.trim());
}

/**
 * @param {Program[]} missing
 * @returns {string}
 */
function advice(missing) {
  const settings = missing.flatMap((p) => p.urlSetting ?? []);
  return [
    `Hookwright needs ${list(missing.map((p) => p.name))}. Install what is missing, and try again:`,
    `  Debian, Ubuntu:  sudo apt-get install ${missing.map((p) => p.apt).join(' ')}`,
    `  Homebrew:        brew install ${missing.map((p) => p.brew).join(' ')}`,
    ...(settings.length > 0 ? [`To use a server that already runs instead, set ${list(settings)}.`] : []),
  ].join('\n');
}

/**
 * @param {string[]} words
 * @returns {string}
 */
function list(words) {
  return new Intl.ListFormat('en-GB').format(words);
}
