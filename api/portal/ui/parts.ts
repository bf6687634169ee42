import { count } from '../../../src/input/words.ts';
import { type Content, type Html, html } from './html.ts';
import { type IconName, icon } from './icons.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'quiet';
type ButtonStyle = '' | 'primary' | 'danger' | 'small';

const TONE_ICONS: Record<Tone, IconName> = {
  good: 'check',
  bad: 'warning',
  warn: 'warning',
  info: 'clock',
  quiet: 'pause',
};

export const NONE = '–';

/** With a plus if the counting stopped there. */
export const atLeast = (amount: number, isCapped: boolean): string => count(amount) + (isCapped ? '+' : '');

export function badge(tone: Tone, label: string, picture?: IconName): Html {
  return html`<span class="badge ${tone}">${picture && icon(picture)}${label}</span>`;
}

export function banner(tone: Tone, title: Content, detail?: Content, action?: Content): Html {
  return html`<div class="banner ${tone}">${icon(TONE_ICONS[tone])}
    <div><strong>${title}</strong>${detail && html`<p>${detail}</p>`}</div>${action}</div>`;
}

export function card(title: Content, body: Content, aside?: Content): Html {
  return html`<section class="card"><div class="card-head"><h2>${title}</h2>${aside}</div>${body}</section>`;
}

/** A card with no heading. */
export function plainCard(body: Content): Html {
  return html`<div class="card">${body}</div>`;
}

/** Nothing, without a text. */
export const cardNote = (text: Content): Content => text && html`<p class="card-note">${text}</p>`;

export function emptyState(picture: IconName, title: string, advice: Content, action?: Content): Html {
  return html`<div class="empty"><span>${icon(picture)}</span><strong>${title}</strong><p>${advice}</p>${action}</div>`;
}

export function figures(rows: [label: string, value: Content][]): Html {
  return html`<dl class="figures">${rows.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** A row whose value is false, null or undefined is left out. */
export function facts(rows: [label: string, value: Content][]): Html {
  const given = rows.filter(([, value]) => value !== false && value !== null && value !== undefined);
  return html`<dl class="facts">${given.map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** Text in which backticks mark code. */
export function prose(text: string | null | undefined): Content {
  return text?.split('`').map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

export function chips(names: readonly string[]): Html {
  return html`<span class="chips">${names.map((name) => html`<code>${name}</code>`)}</span>`;
}

/** With no `href`, as for a hidden page, only its text. */
export function linkIfShown(href: string | undefined, text: Content): Content {
  return href ? html`<a href="${href}">${text}</a>` : text;
}

export function linkButton(href: string, label: Content, style: ButtonStyle = ''): Html {
  return html`<a class="button ${style}" href="${href}">${label}</a>`;
}

/** If nothing can be added, the reason stands in its place. */
export function addButton(
  href: string,
  label: string,
  whyNot: string | false = false,
  style: ButtonStyle = 'primary',
): Html {
  return whyNot ? html`<p class="hint">${whyNot}</p>` : linkButton(href, [icon('plus'), label], style);
}

export function hiddenInputs(entries: [name: string, value: string][]): Html[] {
  return entries.map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`);
}

export function postButton(
  action: string,
  label: Content,
  style: ButtonStyle = '',
  values: Record<string, string> = {},
): Html {
  return html`<form method="post" action="${action}">${hiddenInputs(Object.entries(values))}<button class="button ${style}">${label}</button></form>`;
}

export function copyButton(text: string, what: string, label?: string): Html {
  return html`<button type="button" class="${label ? 'button' : 'bare'} scripted" data-copy="${text}"
    aria-label="Copy ${what}">${icon('copy')}${icon('check')}${label}</button>`;
}

export function copyable(text: string, what: string): Html {
  return html`<span class="copyable"><code>${text}</code>${copyButton(text, what)}</span>`;
}

/** A part of the page that the script keeps up to date. A page that has one also gets the switch for that. */
export function live(id: string, content: Content): Html {
  return html`<div id="${id}" class="stack" data-live>${content}</div>`;
}

/** A very long text loses its middle, since URLs and ids mostly differ at their ends. */
export function brief(text: string, longest = 80): string {
  const letters = [...text];
  if (letters.length <= longest) return text;
  const head = Math.floor(longest * 0.4);
  return `${letters.slice(0, head).join('')}…${letters.slice(head + 1 - longest).join('')}`;
}
