import { checkMailServer } from '../../src/alerts/mailer.ts';
import { BadSettings, readSettings } from '../../src/settings/read-settings.ts';
import type { Settings } from '../../src/settings/settings-schema.ts';
import { failed, heading, note, quotation, succeeded } from '../dev/terminal.ts';
import { checkPostgres } from './check-postgres.ts';
import { checkPublicUrl } from './check-public-url.ts';
import { checkRedis } from './check-redis.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

const PRINT = { ok: succeeded, warning: note, problem: failed };

/** Changes nothing, and sends no mail. */
export async function* examine(env: NodeJS.ProcessEnv): AsyncGenerator<Finding> {
  let settings: Settings;
  try {
    settings = readSettings(env, env.ADMIN_TOKEN ? 'api' : 'worker');
  } catch (error) {
    if (!(error instanceof BadSettings)) throw error;
    for (const line of error.problems)
      yield problem('settings', `${line}.`, 'Mend it, and run this again to check the servers.');
    return;
  }
  yield env.ADMIN_TOKEN
    ? ok('settings', 'The settings are well formed.')
    : warning(
        'settings',
        'ADMIN_TOKEN is not set, which suits only a worker.',
        'For an API, make one with `openssl rand -hex 32`.',
      );
  const installationId = yield* checkPostgres(settings);
  yield* checkRedis(settings.REDIS_URL, installationId);
  yield await checkMail(settings.SMTP_URL);
  yield await checkPublicUrl(settings);
}

async function checkMail(url: string | undefined): Promise<Finding> {
  if (!url)
    return warning(
      'mail',
      'SMTP_URL is not set, so nobody gets mail when an endpoint is switched off.',
      'Set SMTP_URL and MAIL_FROM on the workers.',
    );
  return checkMailServer(url).then(
    () => ok('mail', 'The mail server answers, and takes any login in SMTP_URL.'),
    (error: Error) => problem('mail', 'Mail cannot be sent.', error.message),
  );
}

/** Exits with 1 if there is a problem. */
export async function runDoctor({ json }: { json?: true }): Promise<void> {
  const findings: Finding[] = [];
  for await (const finding of examine(process.env)) {
    findings.push(finding);
    if (json) continue;
    PRINT[finding.level](finding.text);
    if (finding.cure) quotation([finding.cure]);
  }
  const count = (level: Finding['level']): number =>
    findings.filter((finding) => finding.level === level).length;
  if (json) console.log(JSON.stringify({ findings }, null, 2));
  else heading(`Problems: ${count('problem')}. Warnings: ${count('warning')}.`);
  process.exitCode = count('problem') > 0 ? 1 : 0;
}
