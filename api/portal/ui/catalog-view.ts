import type { EventTypeView } from '../../../src/catalog/event-types.ts';
import type { Visit } from '../page.ts';
import { type Content, type Html, html } from './html.ts';
import { jsonBlock } from './json-view.ts';
import { card, counted, prose } from './parts.ts';

/** A card for each family of names, in which each type unfolds to its example and its schema. */
export function catalogView(
  visit: Visit,
  types: EventTypeView[],
  actions?: (type: EventTypeView) => Content,
): Html[] {
  const fold = (type: EventTypeView): Html => html`<details class="fold">
    <summary><code>${type.name}</code><span class="soft">${prose(type.description)}</span></summary>
    <div class="stack boxed">
      ${type.example ? html`<div class="field"><h3>Example data</h3>${jsonBlock(visit, `${type.name}-example`, type.example.text)}</div>` : html`<p class="soft">It has no example.</p>`}
      ${type.schema && html`<details><summary class="soft">JSON Schema</summary>${jsonBlock(visit, `${type.name}-schema`, type.schema.text)}</details>`}
      ${actions?.(type)}
    </div></details>`;
  return [...Map.groupBy(types, ({ name }) => name.split('.')[0])].map(([family, members]) =>
    card(family, members.map(fold), html`<small>${counted(members.length, 'type')}</small>`),
  );
}
