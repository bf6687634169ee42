import { listed } from '../../../src/input/words.ts';

const WORDS = {
  failing: 'kept failing',
  abandoned: 'had a delivery abandoned',
  disabled: 'was switched off',
};

export function whatHappened(troubles: (keyof typeof WORDS)[]): string {
  return `It ${listed(troubles.map((trouble) => WORDS[trouble]))}.`;
}
