import { isUtf8 } from 'node:buffer';
import { isJson } from '../../../src/json/parse-json.ts';
import { declaredDecoder, decodeText } from '../../../src/senders/decode-text.ts';
import type { Visit } from '../page.ts';
import type { Content } from './html.ts';
import { jsonBlock, startOf } from './json-view.ts';
import { cardNote } from './parts.ts';

/** A request's body, whatever its bytes. The page offers their download beside it. */
export function bytesBlock(visit: Visit, body: Buffer, contentType: string | null | undefined): Content {
  if (body.length === 0) return cardNote('It is empty.');
  if (isUtf8(body) && isJson(body.toString()))
    return [
      jsonBlock(visit, 'body', body.toString()),
      cardNote('Indented for reading. The download is as it was signed.'),
    ];
  const text = decodeText(body, declaredDecoder(contentType ?? undefined, body));
  if (/[^\P{Cc}\t\n\r]/u.test(text)) return cardNote('It is not text, so it can only be downloaded.');
  return [
    startOf(text),
    !isUtf8(body) && cardNote('It is not UTF-8, and is decoded for reading. The download has its bytes.'),
  ];
}

/** The bytes needn't be text. As an attachment that may not be sniffed, they never run as a page. */
export function downloadBytes({ http }: Visit, name: string, body: Buffer): Response {
  return http.body(new Uint8Array(body), 200, {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="${name}.${isUtf8(body) ? 'txt' : 'bin'}"`,
  });
}
