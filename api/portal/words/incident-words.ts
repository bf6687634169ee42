const WORDS = {
  failing: 'kept failing',
  abandoned: 'had a delivery abandoned',
  disabled: 'was switched off',
};

export function whatHappened(troubles: (keyof typeof WORDS)[]): string {
  return `It ${new Intl.ListFormat('en-GB').format(troubles.map((trouble) => WORDS[trouble]))}.`;
}
