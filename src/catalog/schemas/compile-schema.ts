import type { Ajv, ValidateFunction } from 'ajv';
import ajvFormats from 'ajv-formats';
import { invalid } from '../../errors/refusal.ts';
import { shownName } from '../../input/names.ts';
import { mostNamesIn, repeatedNameIn } from '../../json/cut-json.ts';
import { mayRoundNumbers, parseNotingRounded } from '../../json/exact-numbers.ts';
import { type Budget, TooCostly } from './budget.ts';
import { chargeKeywords } from './charged-keywords.ts';
import { compileRefusal } from './compile-refusal.ts';
import { type DraftedSchema, OPTIONS } from './drafts.ts';
import { useOwnKeywords } from './own-keywords.ts';
import { Pattern } from './pattern.ts';
import { schemaRefusal } from './schema-refusal.ts';

/** Ajv escapes a name anew for each error and each `$ref` below it. */
const LONGEST_CHEAP_NAME = 256;

/** JSON that a schema is to judge. `root` is its name in a refusal, and `value` saves parsing it again. */
export interface Instance {
  root: string;
  json: string;
  value?: unknown;
}

/** Throws a refusal whose field is the path at fault, or else `TooCostly`. */
export type SchemaCheck = (instance: Instance) => void;

/**
 * Throws a refusal for `schema` if it can't be used. Each schema gets an ajv of its own, so that its `$id`s meet
 * nobody else's. Nothing is ever fetched.
 */
export function compileSchema({ draft, schema }: DraftedSchema, budget: Budget): SchemaCheck {
  const regExp = Object.assign((source: string) => new Pattern(source, budget), { code: 'Pattern' });
  const ajv = new draft({
    ...OPTIONS,
    validateSchema: false,
    code: { regExp, optimize: false },
  }).removeKeyword('id');
  ajvFormats.default(ajv);
  let needsExactNumbers = false;
  useOwnKeywords(ajv, budget, () => {
    needsExactNumbers = true;
  });
  chargeKeywords(ajv, budget);
  const validate = compile(ajv, schema);

  return ({ root, json, value }) => {
    const parsed = value ?? JSON.parse(json);
    if (countNames(parsed, budget) < mostNamesIn(json)) refuseRepeatedKeys(json, root);
    const data = needsExactNumbers && mayRoundNumbers(json) ? parseNotingRounded(json) : parsed;
    if (!passes(validate, data, root)) throw schemaRefusal(validate.errors ?? [], root);
  };
}

/** Of all its objects. If its text has as many, none was given twice. */
function countNames(whole: unknown, budget: Budget): number {
  let names = 0;
  for (const unread = [whole]; unread.length > 0; ) {
    const value = unread.pop();
    if (Array.isArray(value)) for (const element of value) unread.push(element);
    else if (typeof value === 'object') {
      for (const name in value) {
        if (name.length > LONGEST_CHEAP_NAME) budget.risk(Number.POSITIVE_INFINITY);
        unread.push(value[name as keyof typeof value]);
        names++;
      }
    }
  }
  return names;
}

/** A schema sees only the last value of a repeated key, while a receiver is sent them all. */
function refuseRepeatedKeys(json: string, root: string): void {
  const path = repeatedNameIn(json);
  if (!path) return;
  const field = [root, ...path.map(shownName)].join('.');
  throw invalid(field, `${field} is given twice, so the type's schema can't check it. Give each key once.`);
}

function compile(ajv: Ajv, schema: object): ValidateFunction {
  try {
    const validate = ajv.compile(schema);
    validate({});
    return validate;
  } catch (error) {
    if (error instanceof TooCostly) throw error;
    throw compileRefusal(error as Error, schema);
  }
}

/** A loop of `$ref`s can hide behind a property, where only data that has the property finds it. */
function passes(validate: ValidateFunction, value: unknown, root: string): boolean {
  try {
    return validate(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw invalid(root, `${root} can't be checked: the type's schema refers to itself without end.`);
  }
}
