// Prints "N passed, N failed" for the report that vitest's JSON reporter wrote to the given file.
import { readFileSync } from 'node:fs';

/** @typedef {{ status: string, assertionResults: { status: string }[] }} FileResult */

/** @type {FileResult[]} */
const files = JSON.parse(readFileSync(process.argv[2] ?? 0, 'utf8')).testResults;
const statuses = files.flatMap((file) => {
  const tests = file.assertionResults.map((test) => test.status);
  // A file that fails to load, or in a hook, has no failed test to show for it.
  return file.status === 'failed' && !tests.includes('failed') ? [...tests, 'failed'] : tests;
});
const passed = statuses.filter((status) => status === 'passed').length;
const failed = statuses.filter((status) => status === 'failed').length;
const skipped = statuses.length - passed - failed;
console.log(`${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`);
