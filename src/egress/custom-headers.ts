const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** These frame the message or speak to the next hop, so a wrong value would corrupt the request. */
const SET_BY_HTTP = new Set([
  'connection',
  'content-encoding',
  'content-length',
  'content-type',
  'expect',
  'host',
  'http2-settings',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);

/** Why a custom header can't be sent. It quotes neither a value nor a bad name, which may hold one. */
export function refuseHeader(name: string, value: string): string | undefined {
  if (!TOKEN.test(name)) {
    return "A header's name must be made of letters, digits and !#$%&'*+-.^_`|~, with no space or colon.";
  }
  if (SET_BY_HTTP.has(name.toLowerCase())) return `The header ${name} is set by HTTP itself.`;
  if (/[\r\n]/.test(value)) return `The value of ${name} holds a line break.`;
  // Servers read other bytes as Latin-1 or as UTF-8, or refuse them, so no encoding is right for all.
  if (/[^\t -~]/.test(value)) {
    return `The value of ${name} must be printable ASCII. Encode other text first, for example in base64.`;
  }
  return undefined;
}
