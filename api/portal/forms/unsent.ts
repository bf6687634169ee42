// What was typed into a form that could not be taken. Its own page can't be made then, so it is held as it came.
import { type Content, html } from '../ui/html.ts';
import { card, facts, hiddenInputs } from '../ui/parts.ts';
import type { Form } from './form.ts';
import { labelOf } from './page-words.ts';

/** Posts the same again, to the same place. */
export function tryAgain(form: Form | undefined): Content {
  return (
    form &&
    html`<form method="post" class="stack">${hiddenInputs(form.entries())}
      <p class="soft">This page holds what you sent.</p><button class="button primary">Try again</button></form>`
  );
}

/** For copying, when what the form was about is gone. */
export function typedText(form: Form | undefined): Content {
  const typed = form?.entries().filter(([name, value]) => value.trim() && !/^(was\.|anyway$)/.test(name));
  const rows = [...Map.groupBy(typed ?? [], ([name]) => name)].map(([name, entries]): [string, Content] => [
    labelOf(name),
    html`<pre>\n${entries.map(([, value]) => value).join('\n')}</pre>`,
  ]);
  return rows.length > 0 && card('What you typed', facts(rows));
}
