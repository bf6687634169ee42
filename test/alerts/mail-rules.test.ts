import { createTransport } from 'nodemailer';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MailCatcher } from '../../cli/dev/mail-catcher.ts';
import { chooseMail, rememberMail } from '../../src/alerts/mail-rules.ts';
import { createMailer } from '../../src/alerts/mailer.ts';
import { readSettings } from '../../src/settings/read-settings.ts';
import { startMailServer } from './mail-server.ts';

const HOUR_MS = 3_600_000;
const address = 'a@example.com';
const at = (ms) => new Date(ms).toISOString();
const inTrouble = {
  subject: { kind: 'endpoint' },
  now: at(HOUR_MS),
  addresses: [address],
  inTrouble: true,
  newTroubleAt: at(0),
  incidentOpen: true,
  quietUntil: null,
  told: [],
  deferred: null,
};

test('the grace counts from the oldest trouble that still lasts', () => {
  expect(chooseMail(inTrouble, HOUR_MS + 1)).toEqual({ lookAt: HOUR_MS + 1 });
  expect(chooseMail(inTrouble, HOUR_MS)).toMatchObject({ kind: 'trouble', to: [address] });
});

test('within the quiet hour, only a switch-off after the news that all is well is mailed', () => {
  const quiet = { ...inTrouble, quietUntil: at(2 * HOUR_MS) };
  const stopped = { ...quiet, newStopAt: at(HOUR_MS - 10) };
  expect(chooseMail(quiet, 10)).toEqual({ lookAt: 2 * HOUR_MS });
  expect(chooseMail({ ...stopped, told: [address] }, 10)).toEqual({ lookAt: 2 * HOUR_MS });
  expect(chooseMail(stopped, 11)).toEqual({ lookAt: HOUR_MS + 1 });
  expect(chooseMail(stopped, 10)).toMatchObject({ kind: 'trouble' });
});

test('an address that is always put off is given up after a day', () => {
  let situation = inTrouble;
  let tries = 0;
  for (
    let next = chooseMail(situation, 0);
    next.lookAt !== null && tries < 1000;
    next = chooseMail(situation, 0)
  ) {
    if (next.lookAt) situation = { ...situation, now: at(next.lookAt) };
    else {
      tries += 1;
      const memory = rememberMail(situation, next, { accepted: [], deferred: next.to, refused: [] });
      situation = { ...situation, ...memory, newTroubleAt: null };
    }
  }
  expect((Date.parse(situation.now) - HOUR_MS) / HOUR_MS).toBeCloseTo(24, 0);
  expect(tries).toBeLessThan(120);
  expect(situation.told).toEqual([]);
});

test('an address that has been taken off the lists hears no more', () => {
  const well = { ...inTrouble, newTroubleAt: null, incidentOpen: false, told: ['old@example.com', address] };
  expect(chooseMail(well, 0)).toMatchObject({ kind: 'well', to: [address] });
});

test("a server's refusal of every address, or of the message, is a receipt and no outage", async () => {
  const smtp = await startMailServer();
  onTestFinished(smtp.stop);
  const send = (to) => createMailer(smtp.url, address)(to, { subject: 'Subject', text: 'Text' });
  const to = ['550@example.com', '450@example.com', '530@example.com'];
  for (const each of to) smtp.replies.set(each, Number.parseInt(each, 10));
  expect(await send(to)).toEqual({ accepted: [], refused: [to[0]], deferred: to.slice(1) });
  smtp.beforeAccepting = () => Promise.reject(new Error('Not now'));
  expect(await send([address])).toEqual({ accepted: [], refused: [], deferred: [address] });
});

test('SMTP_URL needs a MAIL_FROM that is one address', () => {
  const SMTP_URL = 'smtp://127.0.0.1:2525';
  expect(() => readSettings({ SMTP_URL }, 'api')).toThrow(
    /DATABASE_URL.*MAIL_FROM is required with SMTP_URL/s,
  );
  const env = {
    SMTP_URL,
    DATABASE_URL: 'postgres://unused',
    REDIS_URL: 'redis://unused',
    ENCRYPTION_KEY: Buffer.alloc(32).toString('base64'),
  };
  expect(() => readSettings(env, 'worker')).toThrow('MAIL_FROM is required');
  expect(() => readSettings({ ...env, MAIL_FROM: 'Alerts' }, 'worker')).toThrow(
    'MAIL_FROM must be one address',
  );
  expect(readSettings({ ...env, MAIL_FROM: `Åsa <${address}>` }, 'worker').ALERT_GRACE).toBe(120_000);
});

test("dev's mail catcher prints a mail, without its terminal escapes", async () => {
  await using catcher = new MailCatcher();
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const mail = {
    from: address,
    to: address,
    subject: 'Å\u001b[2J',
    text: 'one\u009b2J\ntwo\u001b]0;x\u0007',
  };
  await createTransport(await catcher.listen()).sendMail(mail);
  expect(log.mock.lastCall[0]).toContain(`To: ${address}\n  Subject: Å [2J\n  \n  one 2J\n  two ]0;x`);
});
