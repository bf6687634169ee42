export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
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

  async *[Symbol.asyncIterator](): AsyncGenerator<Item> {
    let cursor: string | undefined;
    do {
      const page = await this.read(cursor);
      yield* page.data;
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  }
}
