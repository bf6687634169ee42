import { type Html, html } from '../portal/ui/html.ts';
import { chips, prose } from '../portal/ui/parts.ts';

/** As much of JSON Schema as the reference shows. */
export interface Schema {
  type?: string | string[];
  description?: string;
  format?: string;
  const?: unknown;
  default?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  minimum?: number;
  maximum?: number;
  maxItems?: number;
}

/** A nullable value's own schema. */
export function essence(schema: Schema): Schema {
  const inner = schema.anyOf?.find(({ type }) => type !== 'null');
  return inner ? { ...essence(inner), ...schema, anyOf: undefined } : schema;
}

function typeOf({ anyOf, type, items, format }: Schema): string {
  if (anyOf) return anyOf.map(typeOf).join(' or ');
  if (items) return `list of ${typeOf(items)}`;
  return format === 'date-time' ? 'time' : [type ?? 'any JSON'].flat().join(' or ');
}

function limitsOf({ minimum, maximum, maxItems, default: fallback }: Schema): string[] {
  // zod gives every integer the bounds of a safe one.
  const isBounded = minimum !== undefined && maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER;
  return [
    isBounded && `${minimum} to ${maximum}`,
    maxItems !== undefined && `at most ${maxItems}`,
    fallback !== undefined && `${JSON.stringify(fallback)} by default`,
  ].filter((limit) => limit !== false);
}

export function schemaFields(schema: Schema, marksRequired: boolean): Html {
  const { properties = {}, required = [] } = essence(schema);
  const field = ([name, given]: [string, Schema]): Html => {
    const value = essence(given);
    const inner = essence(value.items ?? value);
    return html`<li>
      <div><code><b>${name}</b></code> <small>${[typeOf(given), ...limitsOf(value)].join(' · ')}</small>
        ${marksRequired && required.includes(name) && html`<small class="required">required</small>`}</div>
      ${value.description && html`<p class="soft">${prose(value.description)}</p>`}
      ${inner.enum && chips(inner.enum.map(String))}
      ${inner.properties && html`<details><summary class="soft">Fields of ${name}</summary>${schemaFields(inner, marksRequired)}</details>`}
    </li>`;
  };
  return html`<ul class="fields">${Object.entries(properties).map(field)}</ul>`;
}
