import { LRUCache } from 'lru-cache';
import type { Branding } from '../../src/branding/branding.ts';
import { isOffered } from '../../src/operator-profiles/find-profiles.ts';
import { publicUrl } from '../../src/settings/read-settings.ts';
import type { Settings } from '../../src/settings/settings-schema.ts';
import { type OpenApiDocument, openApiDocument } from '../openapi.ts';
import type { Look } from '../portal/look.ts';
import type { Route } from '../route.ts';
import { kustomerRoute } from '../routes/kustomer.ts';
import { referencePage } from './reference-page.ts';

/** Whom a document is for. Until the branding has a name, everyone gets the operator's. */
export type Reader = 'operator' | 'customer';

/** Leaves out each sentence and each choice that has one of the words. */
function without(words: string[], document: OpenApiDocument): OpenApiDocument {
  const isFree = (text: unknown): boolean => !words.some((word) => String(text).toLowerCase().includes(word));
  return JSON.parse(JSON.stringify(document), (key, value) => {
    if (key === 'enum' && Array.isArray(value)) return value.filter(isFree);
    if (key !== 'description' || typeof value !== 'string') return value;
    return (
      value
        .split(/(?<=\.) /)
        .filter(isFree)
        .join(' ') || undefined
    );
  });
}

/** It has the calls that a customer can make, and names no product but the operator's and the profiles on offer. */
function customersDocument(routes: Route[], settings: Settings, title: string): OpenApiDocument {
  const withheld = ['custas', 'kustomer'].filter((name) => !isOffered(settings, name));
  const own = routes.filter(
    ({ access }) => access !== 'admin' && !(access === kustomerRoute.access && withheld.includes('kustomer')),
  );
  const document = without(['hookwright', ...withheld], openApiDocument(own, publicUrl(settings)));
  return { ...document, info: { title, version: document.info.version } };
}

/** The OpenAPI document and its page, each made when it is first asked for. */
export class References {
  readonly #routes: Route[];
  readonly #settings: Settings;
  readonly #documents = new LRUCache<string, OpenApiDocument>({ max: 2 });
  readonly #pages = new LRUCache<string, string>({ max: 2 });

  constructor(routes: Route[], settings: Settings) {
    this.#routes = routes;
    this.#settings = settings;
  }

  document({ name }: Branding, reader: Reader): OpenApiDocument {
    const title = (reader === 'customer' && name) || '';
    const document =
      this.#documents.get(title) ??
      (title
        ? customersDocument(this.#routes, this.#settings, title)
        : openApiDocument(this.#routes, publicUrl(this.#settings)));
    this.#documents.set(title, document);
    return document;
  }

  async page({ root, branding }: Look, reader: Reader): Promise<string> {
    const key = JSON.stringify([reader, branding]);
    const look = { root, branding, embedded: false };
    const source = `${root}${reader === 'operator' ? '/operator' : ''}/openapi.json`;
    const page =
      this.#pages.get(key) ?? String(await referencePage(look, this.document(branding, reader), source));
    this.#pages.set(key, page);
    return page;
  }
}
