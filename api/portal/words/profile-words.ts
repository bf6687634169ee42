import { counted } from '../../../src/input/words.ts';
import type { KeyForm, RetryPolicy } from '../../../src/profiles/definition.ts';
import type { Profile } from '../../../src/profiles/profile.ts';

/** Each follows "The secret is". */
export const KEY_CHOICES: [KeyForm, string][] = [
  ['text', 'Used as it is'],
  ['base64', 'Decoded from base64'],
  ['hex', 'Decoded from hex'],
];

export function signatureWords({ definition, scheme }: Profile): string {
  const algorithm = definition.signature.algorithm.toUpperCase().replace('ED', 'Ed');
  return scheme.signsTime ? `${algorithm}, with a timestamp` : algorithm;
}

export function policyWords({ retrySchedule }: RetryPolicy): string {
  const span = Math.round(retrySchedule.reduce((sum, gap) => sum + gap, 0));
  const [amount, unit] =
    span >= 7200 ? [span / 3600, 'hour'] : span >= 120 ? [span / 60, 'minute'] : [span, 'second'];
  const shown = counted(Math.round(amount), unit);
  return counted(retrySchedule.length + 1, 'attempt') + (span > 0 ? ` over ${shown}` : '');
}
