import type { Action, TargetType } from '../../../src/audit/actions.ts';
import type { AdminAuditEntry, AuditEntry } from '../../../src/audit/entry-view.ts';
import { withLivingTarget } from '../../../src/audit/living-targets.ts';
import { ACTOR_KINDS } from '../../../src/context/context.ts';
import { capitalized } from '../../../src/input/words.ts';
import { type Choice, input, select } from '../forms/controls.ts';
import type { Parts } from '../forms/field.ts';
import { TIME_RANGE } from '../forms/time-range.ts';
import type { Listing } from '../listing.ts';
import type { Visit } from '../page.ts';
import { type Content, type Html, html } from '../ui/html.ts';
import { type IconName, icon } from '../ui/icons.ts';
import { emptyState, plainCard } from '../ui/parts.ts';
import { moment } from '../ui/times.ts';
import { changesView } from './changes-view.ts';
import { ACTORS, DEEDS, deedOf } from './entry-words.ts';

/** What differs between a tenant's log and the operator's. */
interface Area<Entry> {
  tenantOf(entry: Entry): AdminAuditEntry['tenantId'];
  /** The name of a target that is still there, with the way to it. */
  linked(entry: Entry, name: Html): Content;
  /** The address of the log of this entry's target. */
  historyOf(entry: Entry): string;
  owner?(entry: Entry): Content;
}

const PICTURES: Record<TargetType, IconName> = {
  endpoint: 'hook',
  delivery: 'send',
  source: 'inbox',
  alert_addresses: 'bell',
  erasure: 'cross',
  portal: 'people',
  organization: 'people',
  api_key: 'key',
  event_type: 'book',
  profile: 'code',
  outage: 'replay',
  queue: 'layers',
  branding: 'brush',
  operator: 'people',
};

const PORTAL_FOLDERS: Partial<Record<TargetType, string>> = {
  endpoint: 'endpoints',
  delivery: 'deliveries',
  source: 'sources',
};

/** Where a tenant's portal shows the target, if it has a page. */
export function placeInPortal({ type, id }: AuditEntry['target']): string | undefined {
  return PORTAL_FOLDERS[type] && `/${PORTAL_FOLDERS[type]}/${id}`;
}

export function auditFilters(actions: readonly Action[], ...more: Parts[]): Parts {
  const deeds = actions.map((action): Choice => [action, capitalized(DEEDS[action])]);
  const kinds = ACTOR_KINDS.map((kind): Choice => [kind, ACTORS[kind].kind]);
  return [
    select({ name: 'action', label: 'What' }, [['', 'Anything'], ...deeds]),
    select({ name: 'actorKind', label: 'Who' }, [['', 'Anyone'], ...kinds]),
    input({ name: 'actorName', label: 'Their name' }),
    input({ name: 'targetId', label: 'Target ID' }),
    more,
    TIME_RANGE,
  ];
}

function entryView<Entry extends AuditEntry>(entry: Entry, area: Area<Entry>, isLiving: boolean): Html {
  const { actor, action, target, at } = entry;
  const { kind, unnamed } = ACTORS[actor.kind];
  const who = actor.name ? html`${kind} <b><bdi>${actor.name}</bdi></b>` : html`<b>${unnamed}</b>`;
  // A sign-in's target has the actor's own name.
  const name = target.name && !action.includes('.sign_') && html`<code><bdi>${target.name}</bdi></code>`;
  return html`<li class="quiet">${icon(PICTURES[target.type])}
    <div class="title"><span>${who} ${deedOf(entry)}</span>${name && (isLiving ? area.linked(entry, name) : name)}</div>
    <div class="title"><small>${moment(at)}</small>${area.owner?.(entry)}${name && html`<small><a href="${area.historyOf(entry)}">Its history</a></small>`}</div>
    ${changesView(entry)}
  </li>`;
}

export async function auditLogView<Entry extends AuditEntry>(
  { services }: Visit,
  { rows, filterBar, show }: Listing<Entry>,
  area: Area<Entry>,
): Promise<Content> {
  const living = await withLivingTarget(
    services.db,
    rows.map((entry) => ({ ...entry, tenantId: area.tenantOf(entry) })),
  );
  const entries = html`<ol class="timeline audit">${rows.map((entry) => entryView(entry, area, living.has(entry.id)))}</ol>`;
  const none = emptyState('clock', 'No entries yet', 'Each change and each sign-in appears here.');
  const noMatch = emptyState(
    'search',
    'No entries match',
    'A name or an ID must match exactly. Entries are kept for a year.',
  );
  return [filterBar, plainCard(show(entries, none, noMatch))];
}
