import { unescaped } from '../portal-kit.ts';

/** What a reader sees in a page's main part, folded or not. */
export const wordsOf = ({ text }) =>
  unescaped(/<main.*<\/main>/s.exec(text)[0].replace(/<[^>]*>/g, ' ')).replace(/\s+/g, ' ');

/** Where the first link with this label leads, from the root of the server. */
export const hrefOf = ({ text }, label) =>
  unescaped(new RegExp(`href="([^"]*)"[^>]*>${label}<`).exec(text)[1]);
