import type { EventTypeView } from '../../../src/catalog/event-types.ts';
import type { Visit } from '../page.ts';
import { type Content, type Html, html } from './html.ts';
import { jsonBlock } from './json-view.ts';
import { card, counted, prose } from './parts.ts';

type Actions = (type: EventTypeView) => Content;

/** Each type in it unfolds to its example and its schema. */
export function typesCard(visit: Visit, title: string, types: EventTypeView[], actions?: Actions): Html {
  const fold = (type: EventTypeView): Html => html`<details class="fold">
    <summary><code>${type.name}</code><span class="soft">${prose(type.description)}</span></summary>
    <div class="stack boxed">
      ${type.example ? html`<div class="field"><h3>Example data</h3>${jsonBlock(visit, `${type.name}-example`, type.example.text)}</div>` : html`<p class="soft">It has no example.</p>`}
      ${type.schema && html`<details><summary class="soft">JSON Schema</summary>${jsonBlock(visit, `${type.name}-schema`, type.schema.text)}</details>`}
      ${type.survivesErasure && html`<p class="soft">An erasure leaves its events whole.</p>`}
      ${actions?.(type)}
    </div></details>`;
  return card(title, types.map(fold), html`<small>${counted(types.length, 'type')}</small>`);
}

/** A card for each family of names. */
export function catalogView(visit: Visit, types: EventTypeView[], actions?: Actions): Html[] {
  return [...Map.groupBy(types, ({ name }) => name.replace(/\..*/, ''))].map(([family, members]) =>
    typesCard(visit, family, members, actions),
  );
}
