import type { z } from 'zod';
import { readOverview } from '../../../src/endpoints/overview.ts';
import {
  type OutageTotals,
  outageRecovery,
  recoverFromOutage,
} from '../../../src/endpoints/recover-outage.ts';
import { Refusal } from '../../../src/errors/refusal.ts';
import { parseInput } from '../../../src/input/parse-input.ts';
import { count, counted, listed } from '../../../src/input/words.ts';
import { requireOrganization } from '../../../src/organizations/find-organizations.ts';
import { pair } from '../forms/controls.ts';
import { fieldsOf } from '../forms/field.ts';
import { type FormPlan, formPage } from '../forms/form-page.ts';
import { TIME_RANGE } from '../forms/time-range.ts';
import type { Page, Visit } from '../page.ts';
import { type Content, html, withQuery } from '../ui/html.ts';
import { banner, figures, hiddenInputs, plainCard } from '../ui/parts.ts';
import { exactly } from '../ui/times.ts';

type Outage = z.output<typeof outageRecovery>;

/** From starts with its minute, so dropping the seconds cuts nothing off. */
const toMinute = (time: Date): string => time.toISOString().slice(0, 16);

export function recoveryHref(base: string, since?: Date): string {
  return withQuery(`${base}/recover`, { since: since && toMinute(since) });
}

const timesOf = ({ since, until }: Outage): string => `${since.getTime()}-${until?.getTime() ?? ''}`;

const whose = ({ endpoints, organizations }: OutageTotals): string =>
  `${counted(endpoints, 'endpoint')} of ${counted(organizations, 'organization')}`;

/** The dry run for the times in the address, or else from the start of the largest wave of switch-offs. */
async function dryRun(
  { form, context }: Visit,
  organizationId?: string,
): Promise<[Outage, OutageTotals] | undefined> {
  if (!form.text('since') && !form.text('until')) {
    const [wave] = (await readOverview(context.db)).switchOffs;
    if (!wave) return undefined;
    form.set('since', [toMinute(wave.troubleSince)]);
  }
  const fields = fieldsOf(TIME_RANGE);
  try {
    const outage = parseInput(outageRecovery, { ...form.read(fields), organizationId });
    return [outage, await recoverFromOutage(context, { ...outage, dryRun: true })];
  } catch (error) {
    if (!(error instanceof Refusal && error.kind === 'invalid')) throw error;
    form.refuse(error, fields);
    return undefined;
  }
}

function preview(outage: Outage, totals: OutageTotals): Content {
  const times = `from ${exactly(outage.since)} until ${outage.until ? exactly(outage.until) : 'now'}`;
  if (totals.endpoints === 0) {
    const why = `No endpoint that failed ${times} is still off by failures or owed anything, other than those that are being recovered.`;
    return banner('quiet', 'There is nothing to recover', why);
  }
  return [
    banner(
      'info',
      `This would recover ${whose(totals)}`,
      `They had failures in the time ${times}. Nothing has been changed yet.`,
      html`<button class="button small" formmethod="get">Preview again</button>`,
    ),
    plainCard(
      figures([
        ['Endpoints to switch on', count(totals.switchedOn)],
        ['Owed events to send', count(totals.events)],
        ['Retries to bring forward', count(totals.retries)],
      ]),
    ),
    hiddenInputs([['previewed', timesOf(outage)]]),
  ];
}

/** Workers carry it out, so all that has happened for sure is that it has started. */
function whatStarted(totals: OutageTotals): string {
  if (totals.endpoints === 0) return 'Nothing was left to recover, so nothing was changed.';
  const work = [
    totals.switchedOn > 0 && `switch on ${counted(totals.switchedOn, 'endpoint')}`,
    totals.events > 0 && `queue ${counted(totals.events, 'owed event')}`,
    totals.retries > 0 && `bring forward ${counted(totals.retries, 'retry', 'retries')}`,
  ];
  return `Recovery has started for ${whose(totals)}, to ${listed(work)}.`;
}

/** Its button recovers only for the times that the page has previewed. With any others it previews those. */
async function recoveryForm(visit: Visit, organizationId?: string): Promise<Omit<FormPlan, 'title'>> {
  const { form, context, path } = visit;
  const shown = form.submitted ? undefined : await dryRun(visit, organizationId);
  const endpoints = shown?.[1].endpoints ?? 0;
  return {
    fields: [
      html`<p>After an outage of your own, this switches on the endpoints that failed in that time, and sends them all that they have been owed since it began.</p>`,
      pair(TIME_RANGE),
      html`<p class="hint">With Until blank, it also takes endpoints that have failed since, for reasons of their own. What an owner or a 410 switched off stays off, and what was given up stays so. Deliveries that are paused, suspended or on hold go on waiting.</p>`,
      shown && preview(...shown),
    ],
    submit: endpoints > 0 ? `Recover ${counted(endpoints, 'endpoint')}` : 'Preview',
    async save(values) {
      const outage = parseInput(outageRecovery, { ...values, organizationId });
      if (form.text('previewed') === timesOf(outage))
        return whatStarted(await recoverFromOutage(context, outage));
      return {
        to: withQuery(path, { since: form.text('since'), until: form.text('until') }),
        flash: { text: 'Here is the preview for these times. Nothing has been recovered yet.' },
      };
    },
  };
}

export const recoveryPages: Page<Visit>[] = [
  formPage({ path: '/recover', section: 'Overview', needs: [] }, async (visit) => ({
    title: 'Recover from an outage',
    lead: 'For all organizations, test and live.',
    up: ['Overview', visit.base],
    ...(await recoveryForm(visit)),
  })),
  formPage({ path: '/organizations/:uuid/recover', section: 'Organizations', needs: [] }, async (visit) => {
    const { id, name } = await requireOrganization(visit.context.db, visit.params.uuid);
    return {
      title: 'Recover from an outage',
      lead: html`For <bdi>${name}</bdi> alone, test and live.`,
      up: [name, `${visit.base}/organizations/${id}`],
      ...(await recoveryForm(visit, id)),
    };
  }),
];
