import { Refusal } from '../src/errors/refusal.ts';
import { MAX_EVENT_BYTES } from '../src/events/event-input.ts';
import type { KnownTenant } from '../src/organizations/directory.ts';
import { RateCounter, type RequestKind } from '../src/organizations/rate-limits.ts';
import { Allowance, type Borrower, OWNERS_PART, type Owner } from './allowance.ts';
import { Quota } from './quota.ts';

const MIB = 2 ** 20;
/** How long a request waits for room and for its turn, in all. */
const PATIENCE_MS = 5000;
/** This much of every body is let in uncounted, so that large bodies can't keep small ones out. */
const FREE_BYTES = 32 * 1024;
/** Text takes two bytes a character at worst, and is copied on its way to PostgreSQL or to the client. */
const HEAP_PER_BYTE = 4;
/** JSON.parse makes about 60 bytes of each `[]`. No more than one event's worth is parsed at a time. */
const HEAP_PER_PARSED_BYTE = 30;
/** Takes the largest batch, at 4 × 10 + 30 MiB. */
const LARGE_WORK = 80 * MIB;
/** An answer that waits for its client is there as text, and as bytes. */
const MEMORY_PER_UNSENT_BYTE = 2;
/** Of the pool's connections, what one tenant's reads may use, and its changes too. */
const TENANTS_PART_OF_POOL = 1 / 5;

/** The owner of every request until it has shown whose it is. */
const STRANGERS = 'strangers';

const busy = (): Refusal =>
  new Refusal('unavailable', 'More is arriving than this server can take just now. Try again shortly.');

/** Bounds all requests in flight, so that an API process lives within a heap of 256 MB and no tenant can fill it. */
export class LoadLimits {
  readonly requests = new Allowance(2000);
  /** Bytes as they came from the socket, which are outside the heap. */
  readonly received = new Allowance(128 * MIB);
  readonly smallWork = new Allowance(32 * MIB);
  readonly largeWork = new Allowance(LARGE_WORK);
  /** A token's body has its room before it names its tenant. This holds that tenant to a share of it after all. */
  readonly namedWork = new Quota(LARGE_WORK * OWNERS_PART);
  /** Apart from the bodies, so that a bulk import doesn't keep people from reading. */
  readonly answers = new Allowance(48 * MIB);
  /** Turns at PostgreSQL. A change keeps its connection while it waits for its tenant's lock, and a read never waits. */
  readonly reads: Quota;
  readonly changes: Quota;
  readonly rates = { publish: new RateCounter(), other: new RateCounter() };

  constructor(poolSize: number) {
    const turns = Math.ceil(poolSize * TENANTS_PART_OF_POOL);
    this.reads = new Quota(turns);
    this.changes = new Quota(turns);
  }
}

/** What one request holds. Whatever takes room refuses with a 503 if there is none. */
export class Pass implements Borrower {
  owner: Owner = STRANGERS;
  cutOff: (() => void) | undefined;
  readonly #limits: LoadLimits;
  #counted: Set<number> | undefined;
  #received = 0;
  #waitedMs = 0;
  #body: { work: Allowance; bytes: number } | undefined;
  #turns: Quota | undefined;
  #hasEnded = false;

  constructor(limits: LoadLimits) {
    this.#limits = limits;
    if (!limits.requests.takeNow(this, 1)) throw busy();
  }

  /** From now on, all that it holds counts against this owner. */
  belongTo(owner: Owner): void {
    const { requests, received } = this.#limits;
    requests.giveBack(this);
    this.owner = owner;
    if (!requests.takeNow(this, 1)) throw busy();
    received.transfer(this);
    this.#body?.work.transfer(this);
  }

  /** Counts it against the tenant's rate, once, or refuses with a 429. It belongs to the first tenant that it names. */
  countAgainst({ key, id, rateLimit }: KnownTenant, kind: RequestKind): void {
    if (this.#counted?.has(key)) return;
    if (!this.#limits.rates[kind].take(key, rateLimit[kind])) {
      const what = kind === 'publish' ? 'publishing requests' : 'requests other than publishing';
      const message = `The tenant ${id} is over its limit of ${what}: ${rateLimit[kind]} a second. Try again shortly.`;
      throw new Refusal('too_many_requests', message);
    }
    if (!this.#counted) this.belongTo(key);
    this.#counted ??= new Set();
    this.#counted.add(key);
  }

  /** The same for a tenant that its body names. Past that one's share it waits, and may be cut off for others. */
  async countAgainstNamed(tenant: KnownTenant): Promise<void> {
    const isFirst = !this.#counted;
    this.countAgainst(tenant, 'publish');
    const amount = this.#limits.largeWork.lentTo(this);
    if (!isFirst || amount === 0) return;
    const stopped = new Promise<never>((_, reject) => this.waitForClient(reject));
    await Promise.race([stopped, this.#borrow(this.#limits.namedWork, amount)]).finally(() =>
      this.waitForClient(undefined),
    );
  }

  /** While it waits for its client, its room may go to someone else. `stop` is then told, with the refusal. */
  waitForClient(stop: ((refusal: Refusal) => void) | undefined): void {
    this.cutOff =
      stop &&
      (() => {
        this.end();
        stop(busy());
      });
  }

  countReceived(bytes: number): void {
    this.#received += bytes;
    if (this.#received > FREE_BYTES && !this.#limits.received.takeNow(this, bytes)) throw busy();
  }

  makeRoomForBody(bytes: number): Promise<void> {
    const work = bytes <= FREE_BYTES ? this.#limits.smallWork : this.#limits.largeWork;
    this.#body = { work, bytes };
    return this.#borrow(
      work,
      bytes * HEAP_PER_BYTE + Math.min(bytes, MAX_EVENT_BYTES) * HEAP_PER_PARSED_BYTE,
    );
  }

  /** Whether another owner waits for the kind of room that its body has. */
  get keepsOthersWaiting(): boolean {
    return this.#body?.work.othersWait(this) ?? false;
  }

  /** Says that only the text of the body is still in use. */
  dropParsedBody(): void {
    const { namedWork, largeWork } = this.#limits;
    this.#body?.work.correct(this, this.#body.bytes * HEAP_PER_BYTE);
    namedWork.giveBack(this, largeWork.lentTo(this));
  }

  /** Keeps one tenant's calls from using up the pool's connections. */
  takeTurn(method: string): Promise<void> {
    this.#turns = method === 'GET' || method === 'HEAD' ? this.#limits.reads : this.#limits.changes;
    return this.#borrow(this.#turns, 1);
  }

  /** For a read by a call that holds no turn: a publish, or one that waits. */
  readonly inTurn = async <Result>(read: () => Promise<Result>): Promise<Result> => {
    await this.takeTurn('GET');
    return read().finally(() => this.#turns?.giveBack(this));
  };

  /** Even for 0 bytes, it waits while its owner's clients leave a whole share of answers unread. */
  makeRoomForAnswer(bytes: number): Promise<void> {
    return this.#borrow(this.#limits.answers, bytes * HEAP_PER_BYTE);
  }

  /** The work is done, and this much of the answer waits for the client. */
  holdUnsent(bytes: number, hangUp: () => void): void {
    this.#turns?.giveBack(this);
    this.waitForClient(hangUp);
    const { answers } = this.#limits;
    const memory = bytes * MEMORY_PER_UNSENT_BYTE;
    if (this.owner !== STRANGERS) answers.correct(this, memory);
    // They waited for no room first, so nothing else keeps them to a share.
    else if (!answers.takeNow(this, memory)) hangUp();
  }

  end(): void {
    const { requests, received, namedWork, answers } = this.#limits;
    this.#hasEnded = true;
    this.cutOff = undefined;
    for (const allowance of [requests, received, namedWork, this.#body?.work, answers, this.#turns])
      allowance?.giveBack(this);
  }

  async #borrow(allowance: Allowance | Quota, amount: number): Promise<void> {
    const taken = allowance.take(this, amount, Math.max(0, PATIENCE_MS - this.#waitedMs));
    if (taken === true) return;
    const start = performance.now();
    if (!(await taken) || this.#hasEnded) {
      // It may have been cut off while it waited.
      allowance.giveBack(this);
      throw busy();
    }
    this.#waitedMs += performance.now() - start;
  }
}
