import { isUtf8 } from 'node:buffer';
import { isJson } from '../json/parse-json.ts';
import { type Finder, type Found, formFinder, jsonFinder } from './body-paths.ts';
import { declaredDecoder, decodeText } from './decode-text.ts';
import { fieldsOf, formTypeOf } from './form-fields.ts';

/** A body as filters, transforms and paths see it. */
export class Content {
  readonly kind: 'json' | 'form' | 'text';
  /** JSON as it came, a form as an object of its fields, and anything else as a string. */
  readonly json: string;
  /** The body is this very JSON, in UTF-8. */
  readonly isPlainJson: boolean;
  /** One for each way to read the body. */
  readonly #finders: Finder[];

  private constructor(
    kind: Content['kind'],
    json: string,
    isPlainJson = false,
    finders = [jsonFinder(json)],
  ) {
    this.kind = kind;
    this.json = json;
    this.isPlainJson = isPlainJson;
    this.#finders = finders;
  }

  /** Takes any bytes. What parses as JSON is JSON, whatever its content type. */
  static async of(body: Buffer, contentType: string | undefined): Promise<Content> {
    const plain = isUtf8(body) ? decodeText(body) : undefined;
    if (plain && isJson(plain)) return new Content('json', plain.trim(), true);
    const text = decodeText(body, declaredDecoder(contentType, body));
    if (text !== plain && isJson(text)) return new Content('json', text.trim());
    const fields = await fieldsOf(body, contentType);
    // No signature covers the content type, so a form may be replayed under any.
    const apparentType = formTypeOf(body);
    const apparent = apparentType === contentType ? undefined : await fieldsOf(body, apparentType);
    const forms = [fields, apparent].filter((form) => form !== undefined);
    return new Content(
      fields ? 'form' : 'text',
      JSON.stringify(fields ?? text),
      false,
      forms.map(formFinder),
    );
  }

  /** By the first reading that has anything there. */
  find(path: string): Found {
    return this.#findAll(path).find(({ values }) => values.length > 0) ?? { values: [], isInList: false };
  }

  /** By any reading. */
  valuesAt(path: string): string[] {
    return [...new Set(this.#findAll(path).flatMap(({ values }) => values))];
  }

  #findAll(path: string): Found[] {
    return this.#finders.map((find) => find(path.split('.')));
  }
}
