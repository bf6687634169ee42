import { _, type Ajv, Name } from 'ajv';
import { type Budget, TooCostly } from './budget.ts';
import { inScope, recode } from './own-keywords.ts';

/** Only alternatives that multiply gather so many. They would fill a thread's memory before its time ran out. */
const MOST_ERRORS = 100_000;
/** Ajv's count of the errors that a generated function holds. */
const ERRORS = new Name('errors');

/** Formats are RegExps that go back over the text a few times. That of `url` does so within its going back. */
function formatSteps(format: string, value: unknown): number {
  if (typeof value !== 'string') return 0;
  return format === 'url' ? value.length ** 3 / 4096 : value.length / 4;
}

/** Makes each keyword pay `budget`, both as it is compiled and each time that it is applied. */
export function chargeKeywords(ajv: Ajv, budget: Budget): void {
  const pay = (errors: number): void => {
    if (errors > MOST_ERRORS) throw new TooCostly();
    budget.spend(1);
  };
  const payForFormat = (format: string, value: unknown): void => budget.spend(formatSteps(format, value));

  for (const keyword of Object.keys(ajv.RULES.all)) {
    recode(ajv, keyword, (original) => (cxt, ruleType) => {
      const { gen, schema, data } = cxt;
      // Each entry of `properties`, `anyOf` and their like becomes code, with or without a keyword of its own.
      const hasEntries = typeof schema === 'object' && keyword !== 'enum' && keyword !== 'const';
      budget.spend(1 + (hasEntries ? Object.keys(schema).length : 0));
      gen.code(_`${inScope(cxt, pay)}(${ERRORS})`);
      if (keyword === 'format') gen.code(_`${inScope(cxt, payForFormat)}(${schema}, ${data})`);
      original(cxt, ruleType);
    });
  }
}
