// People paste a function with what stood around it: comments, `export default`, a name, a semicolon.

const SPACE_OR_COMMENT = /\s+|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;
const INTRODUCTION =
  /^(?:export\s+default\b|module\.exports\s*=|(?:export\s+)?(?:const|let|var)\s+([\w$]+)\s*=|export\s+(?=function\b))/;

export interface FunctionSource {
  /** From the function's first character on, after as many line breaks as stood before it. */
  code: string;
  /** What the function may call itself. */
  name: string;
}

export function readFunctionSource(source: string): FunctionSource {
  const skipped = new RegExp(SPACE_OR_COMMENT, 'y');
  let start = 0;
  while (skipped.test(source)) start = skipped.lastIndex;
  const [introduction = '', name = 'transform'] = INTRODUCTION.exec(source.slice(start)) ?? [];
  start += introduction.length;
  return { code: source.slice(0, start).replace(/[^\n]/g, '') + source.slice(start), name };
}

/** Whether `code` holds nothing that matters but the function whose own text is `functionText`. */
export function isOnlyFunction(code: string, functionText: string): boolean {
  const rest = code.replace(functionText, '').replace(new RegExp(SPACE_OR_COMMENT, 'g'), '');
  return /^[();]*$/.test(rest);
}
