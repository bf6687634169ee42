import { distance } from 'fastest-levenshtein';

const LONGEST_SHOWN = 128;

/** A name that a caller made up, made fit for a message: short, and without control characters. */
export function shownName(name: string): string {
  const short = name.length > LONGEST_SHOWN ? `${name.slice(0, LONGEST_SHOWN)}…` : name;
  return short.toWellFormed().replace(/[\p{Cc}\p{Cf}]/gu, '\uFFFD') || '""';
}

/** The known name that is the fewest edits away, case aside. */
export function nearestName(name: string, known: string[], maxEdits = Infinity): string | undefined {
  const typed = name.slice(0, LONGEST_SHOWN).toLowerCase();
  let nearest: string | undefined;
  let fewest = maxEdits + 1;
  for (const candidate of known) {
    const edits = distance(typed, candidate.toLowerCase());
    if (edits < fewest) [nearest, fewest] = [candidate, edits];
  }
  return nearest;
}
