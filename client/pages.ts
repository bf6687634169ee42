export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
  /** Of a search with `q` that has more to look at: it has looked at everything after this time. */
  searchedBackTo?: string;
}

/** `await` gives one page. `for await` gives every item of every page, and asks for each page when it is due. */
export class Pages<Item> implements PromiseLike<Page<Item>>, AsyncIterable<Item> {
  private readonly read: (cursor?: string) => Promise<Page<Item>>;

  constructor(read: (cursor?: string) => Promise<Page<Item>>) {
    this.read = read;
  }

  // biome-ignore lint/suspicious/noThenProperty: being awaited is its purpose
  then<Done = Page<Item>, Failed = never>(
    done?: ((page: Page<Item>) => Done | PromiseLike<Done>) | null,
    failed?: ((reason: unknown) => Failed | PromiseLike<Failed>) | null,
  ): Promise<Done | Failed> {
    return this.read().then(done, failed);
  }

  catch<Failed>(failed: (reason: unknown) => Failed | PromiseLike<Failed>): Promise<Page<Item> | Failed> {
    return this.read().catch(failed);
  }

  /** Every page, with the empty ones of a search. */
  async *pages(): AsyncGenerator<Page<Item>> {
    let cursor: string | undefined;
    do {
      const page = await this.read(cursor);
      yield page;
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    for await (const { data } of this.pages()) yield* data;
  }
}
