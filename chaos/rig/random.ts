import { hash } from 'node:crypto';

/** Seeded. Each `purpose` has its own sequence, so that timing in one can't change another's choices. */
export class Random {
  readonly #prefix: string;
  #count = 0;

  constructor(seed: number, purpose: string) {
    this.#prefix = `${seed} ${purpose} `;
  }

  fraction(): number {
    return hash('sha256', this.#prefix + this.#count++, 'buffer').readUInt32BE() / 2 ** 32;
  }

  /** A whole number from `least`, and below `limit`. */
  between(least: number, limit: number): number {
    return least + Math.floor(this.fraction() * (limit - least));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length)] as Item;
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.fraction() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}
