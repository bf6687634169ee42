import {
  type FoundType,
  findEventTypes,
  listTypeHeadings,
  type TypeHeading,
} from '../../../src/catalog/event-types.ts';
import { notFound } from '../../../src/errors/refusal.ts';
import { shortened } from '../../../src/input/text.ts';
import { counted } from '../../../src/input/words.ts';
import { input } from '../forms/controls.ts';
import type { Page, Visit } from '../page.ts';
import { type Content, type Html, html } from './html.ts';
import { card, emptyState, plainCard, prose } from './parts.ts';
import { innerFields, typeHref, typeReference } from './type-reference.ts';

/** Types that are no larger together unfold where they are listed. Past that, each is a link to its page. */
const MOST_UNFOLDED_BYTES = 512 * 1024;
const UNFOLDED_CHARACTERS_PER_BYTE = 3;
const FIELD_CHARACTERS = 200_000;
const LONGEST_SUMMARY = 160;
const MOST_FAMILIES_WITHOUT_INDEX = 12;

const SEARCH = input({ name: 'q', label: 'Find a type', placeholder: 'Part of its name or description' });

/** What the operator's pages add: a type's buttons, and the retired types. */
type Actions = (visit: Visit, type: FoundType) => Content;

/** By the first part of each name. A name like `order_paid` has no family unless another starts the same. */
export function byFamily<Item>(
  items: Item[],
  nameOf: (item: Item) => string,
): [family: string, members: Item[]][] {
  const hasParts = (item: Item): boolean => /[./:]/.test(nameOf(item));
  const familyOf = (item: Item): string =>
    nameOf(item).replace(hasParts(item) ? /[./:].*/ : /(?!^)[_-].*/, '');
  const families = [...Map.groupBy(items, familyOf)];
  const isFamily = ([, members]: [string, Item[]]): boolean => members.length > 1 || members.some(hasParts);
  const others = families.filter((family) => !isFamily(family)).flatMap(([, members]) => members);
  return [
    ...families.filter(isFamily),
    ...(others.length > 0 ? [['Other types', others] as [string, Item[]]] : []),
  ];
}

/** A card for each family of names, of those that the search finds. */
export async function catalogView(visit: Visit, actions?: Actions): Promise<Content> {
  const { services, form, path, base } = visit;
  const sought = form.text('q')?.toLowerCase() ?? '';
  const headings = (await listTypeHeadings(services.db)).filter(
    ({ name, description, isRetired }) =>
      (actions || !isRetired) && `${name} ${description ?? ''}`.toLowerCase().includes(sought),
  );
  const isSmall = headings.reduce((sum, { bytes }) => sum + bytes, 0) <= MOST_UNFOLDED_BYTES;
  const whole = await findEventTypes(services.db, isSmall ? headings : []);

  const entry = ({ name, description, bytes }: TypeHeading): Html => {
    const type = whole.get(name);
    if (!type)
      return html`<p class="type-link"><a href="${typeHref(base, name)}"><code>${name}</code></a><span class="soft">${prose(shortened(description ?? '', LONGEST_SUMMARY))}</span></p>`;
    return html`<details class="fold">
      <summary><code>${name}</code><span class="soft">${prose(description)}</span></summary>
      <div class="stack">${typeReference(visit, type, bytes * UNFOLDED_CHARACTERS_PER_BYTE)}
        <p><a href="${typeHref(base, name)}">The page of ${name}</a></p>${actions?.(visit, type)}</div></details>`;
  };
  const { active = [], retired } = Object.groupBy(headings, ({ isRetired }) =>
    isRetired ? 'retired' : 'active',
  );
  const families = byFamily(active, ({ name }) => name);
  if (retired) families.push(['Retired types', retired]);
  const index = families.map(([family], at) => html`<a href="#family-${at}">${family}</a>`);
  return [
    html`<form class="filters" action="${path}" role="search" autocomplete="off">${SEARCH.show(form)}
      <div class="actions"><button class="button">Search</button>${sought && html`<a href="${path}">Clear</a>`}</div></form>`,
    families.length > MOST_FAMILIES_WITHOUT_INDEX &&
      html`<nav class="families" aria-label="Families of types">${index}</nav>`,
    families.length === 0 &&
      plainCard(emptyState('search', 'No type has that text', 'Try a part of its name.')),
    families.map(
      ([family, members], at) =>
        html`<div id="family-${at}">${card(family, members.map(entry), html`<small>${counted(members.length, 'type')}</small>`)}</div>`,
    ),
  ];
}

/** One type's reference, or with `?in=` the fields of one of its fields. */
export function typePage<V extends Visit>(actions?: Actions): Page<V> {
  return {
    path: '/catalog/:name{.+}/about',
    section: 'Event catalog',
    needs: [],
    showsPayload: true,
    async show(visit) {
      const { services, params, base, form } = visit;
      const type = (await findEventTypes(services.db, [params])).get(params.name);
      if (!type || (type.isRetired && !actions)) throw notFound('event type');
      const place = form.text('in');
      if (place) {
        const { path, fields } = innerFields(visit, type, place, FIELD_CHARACTERS);
        const body = card(path, html`<div class="padded">${fields}</div>`);
        return {
          title: `A field of ${type.name}`,
          lead: html`<a href="${typeHref(base, type.name)}">All of ${type.name}</a>`,
          up: ['Event catalog', `${base}/catalog`],
          body,
        };
      }
      return {
        title: type.name,
        up: ['Event catalog', `${base}/catalog`],
        lead: prose(type.description),
        body: [
          actions?.(visit, type),
          card('Reference', html`<div class="padded">${typeReference(visit, type, FIELD_CHARACTERS)}</div>`),
        ],
      };
    },
  };
}
