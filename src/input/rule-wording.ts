import { z } from 'zod';
import { nearestName } from './names.ts';

const TYPES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'a JSON object',
  record: 'a JSON object',
  string: 'a string',
  tuple: 'a list',
};

const FORMATS: Record<string, string> = {
  datetime: 'a time like 2026-01-31T09:30:00Z',
  email: 'an email address',
  guid: 'a UUID',
  url: 'a URL',
  uuid: 'a UUID',
};

/** Words one of zod's built-in complaints so that it can follow the field's name. */
export function ruleOf(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPES[issue.expected] ?? issue.expected}${typeHint(issue.expected, issue.input)}`;
    case 'too_small':
      if (issue.minimum === 1 && unitOf(issue.origin)) return 'must not be empty';
      return bound(issue.inclusive === false ? 'more than' : 'at least', issue.minimum, issue.origin);
    case 'too_big':
      return bound(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue.origin);
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${issue.values.map(String).join(', ')}`;
    case 'invalid_format':
      if (issue.format === 'regex') return `must match ${issue.pattern}`;
      return `must be ${FORMATS[issue.format] ?? `in the ${issue.format} format`}`;
    case 'not_multiple_of':
      return `must be a multiple of ${issue.divisor}`;
    case 'unrecognized_keys':
      return unknownField(issue.keys[0] ?? '', issue.inst);
    case 'invalid_union':
      return 'has none of the forms that it may take';
    default:
      return 'is not valid';
  }
}

function typeHint(expected: string, input: unknown): string {
  if (input === null) return ', not null';
  if (typeof input !== 'string') return '';
  const isEncodedTwice = ['object', 'record', 'array'].includes(expected) && /^\s*[{[]/.test(input);
  return isEncodedTwice ? ', not a string of JSON' : ', not a string';
}

function unitOf(origin: string): string | undefined {
  return { string: 'characters', array: 'items' }[origin];
}

function bound(relation: string, limit: number | bigint, origin: string): string {
  const amount = `${relation} ${limit.toLocaleString('en-US')}`;
  return unitOf(origin) ? `must have ${amount} ${unitOf(origin)}` : `must be ${amount}`;
}

function unknownField(name: string, schema: unknown): string {
  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  const nearest = nearestName(name, known, Math.max(2, Math.floor(name.length / 3)));
  if (nearest) return `is not a known field. Did you mean ${nearest}?`;
  return known.length > 0
    ? `is not a known field. The fields are ${known.join(', ')}`
    : 'is not a known field';
}
