import type { AuditEntry } from '../../../src/audit/entry-view.ts';
import { count, counted } from '../../../src/input/words.ts';
import { DURATION, GAPS } from '../forms/kinds.ts';
import { labelOf } from '../forms/page-words.ts';
import { type Content, html } from '../ui/html.ts';
import { codeBlock } from '../ui/json-view.ts';
import { facts } from '../ui/parts.ts';
import { exactly } from '../ui/times.ts';

type Change = AuditEntry['changes'][string];

const LONGEST_UNFOLDED = 200;
const HEADER = 'headers.';
const SECRETS = ['secret', 'oauth2.clientSecret', 'clientCertificate', 'trustedCertificate'];

/** Where a form's label is not the field's name in words. */
const LABELS: Record<string, string> = {
  isActive: 'Switched on',
  autoResume: 'Resume by itself',
  ordered: 'Deliver in order',
  eventTypes: 'Events to send',
  maxConcurrency: 'Requests at once',
  rateLimit: 'Requests a second',
  ignoreChangesTo: 'Ignored fields',
  previousSecretUntil: 'Old secret works until',
  expectEventsEvery: 'Alert if silent for',
  emails: 'Alert addresses',
  alertEmails: 'Alert addresses',
  allowPrivateTargets: 'Private targets',
  schema: 'JSON Schema',
  example: 'Example data',
  since: 'From',
  includeGivenUp: 'Include what was given up',
};

const writeTime = (value: unknown): string => exactly(new Date(String(value)));

const WRITERS: Record<string, (value: unknown) => string> = {
  retrySchedule: GAPS.write,
  expectEventsEvery: DURATION.write,
  since: writeTime,
  until: writeTime,
  previousSecretUntil: writeTime,
};

/** Where no value means something else than none. */
const UNSET: Record<string, string> = { retrySchedule: 'the default', rateLimit: 'no limit' };

function inWords(value: unknown): string {
  if (value === null) return 'none';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'number') return count(value);
  if (Array.isArray(value)) return value.map(inWords).join(', ') || 'none';
  if (typeof value !== 'object') return String(value);
  return Object.entries(value)
    .map(([name, part]) => `${name} ${inWords(part)}`)
    .join(', ');
}

function secretChange({ before, after }: Change): Content {
  return html`${before === null ? 'Set' : after === null ? 'Removed' : 'Changed'} <small>Its value is not kept here.</small>`;
}

function changeView(name: string, change: Change, isEdit: boolean): Content {
  if (SECRETS.includes(name) || name.startsWith(HEADER)) return secretChange(change);
  const write = (value: unknown): string =>
    value === null ? (UNSET[name] ?? 'none') : (WRITERS[name] ?? inWords)(value);
  const hasBoth = isEdit || (change.before !== null && change.after !== null);
  const before = hasBoth ? write(change.before) : undefined;
  const after = write(hasBoth ? change.after : (change.after ?? change.before));
  const isLong =
    change.cut || [before ?? '', after].some((text) => text.length > LONGEST_UNFOLDED || text.includes('\n'));
  if (!isLong)
    return html`${hasBoth && html`<bdi class="soft">${before}</bdi> <span aria-hidden="true">→</span><span class="unseen">became</span> `}<bdi>${after}</bdi>`;
  return html`<details><summary>${hasBoth ? 'Before and after' : 'Show it'}</summary><div class="field boxed">
    ${hasBoth && html`<small>Before</small>${codeBlock(before)}<small>After</small>`}${codeBlock(after)}
    ${change.cut && html`<small>It is too long to keep whole, so this is only ${hasBoth ? 'the part that differs' : 'its start'}.</small>`}
  </div></details>`;
}

/** What an edit changed is in view. All the settings of something new or deleted are folded. */
export function changesView({ action, changes }: AuditEntry): Content {
  const rows = Object.entries(changes).map(([name, change]): [string, Content] => [
    name.startsWith(HEADER) ? `Header ${name.slice(HEADER.length)}` : (LABELS[name] ?? labelOf(name)),
    changeView(name, change, /\.(update|restore)$/.test(action)),
  ]);
  if (rows.length === 0) return null;
  if (!/\.(create|delete)$/.test(action) || rows.length <= 2) return facts(rows);
  return html`<details><summary>${counted(rows.length, 'setting')}</summary>${facts(rows)}</details>`;
}
