import type { Shape } from '../../../src/catalog/schemas/shape.ts';
import { stepsOf } from '../../../src/catalog/schemas/subschemas.ts';
import { shortened } from '../../../src/input/text.ts';
import { count } from '../../../src/input/words.ts';
import { stringifyJson } from '../../../src/json/raw-json.ts';
import { type Content, type Html, html } from './html.ts';
import { brief, chips, prose } from './parts.ts';

const MOST_VALUES_SHOWN = 40;
const MOST_KINDS_NAMED = 8;
/** Lists of lists and alternatives of alternatives, which a recursive schema has without end. */
const DEEPEST_WRAPPING = 3;
const DEEPEST_UNFOLDED = 8;
/** Many fields may share one. */
const LONGEST_DESCRIPTION = 4000;
/** About the markup of one field. */
const CHARACTERS_PER_ROW = 200;

/** A field of an object, or one of the forms that a value may have. */
export interface Row {
  name: string;
  /** Worked out only for the rows that are shown. */
  shapeOf(): Shape;
  isField: boolean;
  isRequired?: boolean;
}

interface Options {
  marksRequired?: boolean;
  /** For a schema of any size. The outer fields come first, and those past about so many characters are links. */
  bound?: { characters: number; hrefOf(steps: number[]): string };
}

/** What a list holds, or else the value itself. */
function coreOf(shape: Shape, depth = DEEPEST_WRAPPING): Shape {
  const { essence } = shape;
  const items = depth > 0 && essence.inner('items');
  return items ? coreOf(items, depth - 1) : essence;
}

/** What is inside a value: its forms, each with the fields that they share, or else its fields. */
export function rowsOf(shape: Shape): Row[] {
  const core = coreOf(shape);
  const { forms } = core;
  const isWorthARow = (form: Shape): boolean =>
    Boolean(form.text('description') || form.values || coreOf(form).first('properties') || form.forms.length);
  if (forms.some(isWorthARow)) {
    return forms.map((form, index) => ({
      name: form.text('title') ?? stepsOf(form.first('$ref'))?.at(-1) ?? `Form ${index + 1}`,
      shapeOf: () => form.and(core),
      isField: false,
    }));
  }
  const { fieldNames, required } = core;
  const others = core.inner('additionalProperties');
  const rows: Row[] = fieldNames.map((name) => ({
    name,
    shapeOf: () => core.field(name),
    isField: true,
    isRequired: required.has(name),
  }));
  // An object whose fields are only checked, like one that forbids personal data, has none to show.
  if (others && (others.types || others.fieldNames.length > 0))
    rows.push({
      name: rows.length > 0 ? 'Any other field' : 'Any field',
      shapeOf: () => others,
      isField: false,
    });
  return rows;
}

const jsonTypeOf = (value: unknown): string =>
  ({ '"': 'string', '{': 'object', '[': 'list', t: 'boolean', f: 'boolean', n: 'null' })[
    stringifyJson(value).charAt(0)
  ] ?? 'number';

function kindsOf(shape: Shape, depth: number): string[] {
  const { types, values, alternatives, fieldNames } = shape;
  if (shape.given.includes(false)) return ['not allowed'];
  const items = shape.inner('items');
  const word = (type: string): string => {
    if (type === 'array')
      return items && depth > 0 ? `list of ${kindsOf(items, depth - 1).join(' or ')}` : 'list';
    return type === 'string' && shape.text('format') === 'date-time' ? 'time' : type;
  };
  if (types?.length) return types.map(word);
  if (values) return [...new Set(values.map(jsonTypeOf))];
  if (alternatives.length === 0 || depth === 0) return [fieldNames.length > 0 ? 'object' : 'any JSON'];
  const named = alternatives.slice(0, MOST_KINDS_NAMED).flatMap((form) => kindsOf(form, depth - 1));
  return [...new Set(named), ...(alternatives.length > MOST_KINDS_NAMED ? ['others'] : [])];
}

function limitsOf(shape: Shape): string[] {
  const written = (keyword: string): string | undefined => {
    const value = shape.first(keyword);
    // zod gives every integer the bounds of a safe one.
    if (value === undefined || value === Number.MAX_SAFE_INTEGER || value === Number.MIN_SAFE_INTEGER)
      return undefined;
    return brief(stringifyJson(value));
  };
  const range = (least: string, most: string, one = ''): string | undefined => {
    const [low, high] = [written(least), written(most)];
    const unit = one && ` ${one}${(high ?? low) === '1' ? '' : 's'}`;
    if (low && high) return `${low} to ${high}${unit}`;
    return low ? `at least ${low}${unit}` : high && `at most ${high}${unit}`;
  };
  const around = (before: string, keyword: string, after = ''): string | undefined =>
    written(keyword) && before + written(keyword) + after;
  const format = shape.text('format');
  return [
    format !== 'date-time' && format && brief(format),
    range('minimum', 'maximum'),
    around('over ', 'exclusiveMinimum'),
    around('under ', 'exclusiveMaximum'),
    range('minLength', 'maxLength', 'character'),
    range('minItems', 'maxItems'),
    around('', 'default', ' by default'),
    shape.first('deprecated') === true && 'deprecated',
  ].filter((limit) => typeof limit === 'string');
}

function valuesOf(shape: Shape): string[] {
  const values = coreOf(shape).values?.filter((value) => value !== null) ?? [];
  const shown = values
    .slice(0, MOST_VALUES_SHOWN)
    .map((value) => brief(typeof value === 'string' ? value : stringifyJson(value)));
  return values.length > shown.length ? [...shown, `and ${count(values.length - shown.length)} more`] : shown;
}

interface Item extends Row {
  shape: Shape;
  steps: number[];
  facts: string;
  description: string;
  values: string[];
  /** The values that it is inside. */
  around: Shape[];
  inside?: Item[] | 'elsewhere';
}

function itemsOf(rows: Row[], steps: number[], around: Shape[]): Item[] {
  return rows.map((row, index) => {
    const shape = row.shapeOf();
    const { essence } = shape;
    const facts = [kindsOf(shape, DEEPEST_WRAPPING).join(' or '), ...limitsOf(essence)].join(' · ');
    const description = shortened(essence.text('description') ?? '', LONGEST_DESCRIPTION);
    return { ...row, shape, steps: [...steps, index], facts, description, values: valuesOf(shape), around };
  });
}

const sizeOf = (items: Item[]): number =>
  items.reduce(
    (sum, { name, description, values }) =>
      sum + CHARACTERS_PER_ROW + `${name}${description}${values}`.length,
    0,
  );

/** A value of the same fields as one around it would unfold for ever. */
function isRecursive({ shape, around, isField }: Item): boolean {
  const core = coreOf(shape);
  const [own] = core.parts.filter(({ properties, oneOf, anyOf }) => properties || oneOf || anyOf).slice(-1);
  return (
    isField &&
    own !== undefined &&
    around.some((outer) => outer.includes(own) && String(outer.fieldNames) === String(core.fieldNames))
  );
}

/** The fields of a schema, with their types, limits and descriptions. Each that has fields of its own unfolds. */
export function schemaFields(shape: Shape, { marksRequired = true, bound }: Options = {}): Html {
  const top = itemsOf(rowsOf(shape), [], [coreOf(shape)]);
  let charactersLeft = (bound?.characters ?? Infinity) - sizeOf(top);
  const waiting = [...top];
  for (const item of waiting) {
    const rows = rowsOf(item.shape);
    if (rows.length === 0) continue;
    item.inside = 'elsewhere';
    if (
      rows.length * CHARACTERS_PER_ROW > charactersLeft ||
      (bound && (item.steps.length === DEEPEST_UNFOLDED || isRecursive(item)))
    )
      continue;
    item.inside = itemsOf(rows, item.steps, [...item.around, coreOf(item.shape)]);
    charactersLeft -= sizeOf(item.inside);
    for (const inner of item.inside) waiting.push(inner);
  }

  const inner = ({ name, inside, steps }: Item): Content => {
    if (inside === 'elsewhere') return html`<p><a href="${bound?.hrefOf(steps)}">What is in ${name}</a></p>`;
    const label = inside?.[0]?.isField ? `Fields of ${name}` : `What ${name} may hold`;
    return inside && html`<details><summary class="soft">${label}</summary>${list(inside)}</details>`;
  };
  const entry = (item: Item): Html => html`<li>
    <div>${item.isField ? html`<code><b>${item.name}</b></code>` : html`<b>${item.name}</b>`} <small>${item.facts}</small>
      ${marksRequired && item.isRequired && html`<small class="required">required</small>`}</div>
    ${item.description && html`<p class="soft">${prose(item.description)}</p>`}
    ${item.values.length > 0 && chips(item.values)}${inner(item)}
  </li>`;
  const list = (items: Item[]): Html => html`<ul class="fields">${items.map(entry)}</ul>`;
  return list(top);
}
