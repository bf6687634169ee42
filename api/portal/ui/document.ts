import type { Flash } from '../../../src/portal/flash.ts';
import type { View } from '../page.ts';
import { type Content, type Html, html } from './html.ts';
import { type IconName, icon } from './icons.ts';
import { banner, copyButton } from './parts.ts';

export type NavigationEntry = [label: string, icon: IconName, href: string];

export interface Frame {
  root: string;
  base: string;
  name: string;
  /** Colours the frame, and is named on every page. */
  mode: { kind: 'test' | 'live' | 'operator'; label: string; note: string };
  entries: NavigationEntry[];
  section: string;
  flash: Flash | undefined;
  standing?: Content;
}

export function htmlDocument(root: string, title: string, body: Html): Html {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
<title>${title}</title>
<link rel="icon" href="${root}/assets/icon.svg">
${['frame', 'parts', 'forms'].map((name) => html`<link rel="stylesheet" href="${root}/assets/${name}.css">`)}
<script type="module" src="${root}/assets/portal.js"></script>
</head>
<body>${body}</body>
</html>`;
}

/** For someone who has no session. */
export function plainPage(root: string, title: string, body: Content): Html {
  return htmlDocument(
    root,
    title,
    html`<main class="plain"><span class="mark">${icon('hook')}</span><h1>${title}</h1>${body}</main>`,
  );
}

export function framedPage(frame: Frame, view: View): Html {
  const { root, base, name, mode, entries, section, flash } = frame;
  const entry = ([label, picture, href]: NavigationEntry): Html =>
    html`<a href="${href}" ${label === section && html`aria-current="page"`}>${icon(picture)}${label}</a>`;
  return htmlDocument(
    root,
    `${view.title} · ${name} · ${mode.label}`,
    html`<a class="skip" href="#main">Skip to content</a>
<header class="mode ${mode.kind}"><strong>${mode.label}</strong><span>${mode.note}</span></header>
<div class="frame">
  <nav class="side" aria-label="Main">
    <div class="owner"><span class="mark">${icon('hook')}</span><bdi>${name}</bdi></div>
    <div class="entries">${entries.map(entry)}</div>
    <div class="entries foot">
      ${entry(['API reference', 'code', `${root}/docs`])}
      <form method="post" action="${base}/sign-out" id="sign-out"><button>${icon('leave')}Sign out</button></form>
    </div>
  </nav>
  <main id="main" ${flash?.form && html`data-sent="${flash.form}"`}>
    ${view.up && html`<a class="up" href="${view.up[1]}">${icon('back')}<bdi>${view.up[0]}</bdi></a>`}
    <div class="heading">
      <div>
        <div class="title"><h1 id="title" data-live>${view.title}</h1>${view.badge && html`<span id="title-badge" data-live>${view.badge}</span>`}</div>
        ${view.lead && html`<p class="lead">${view.lead}</p>`}
      </div>
      <label class="choice refreshing scripted"><input type="checkbox" id="refreshing" autocomplete="off" checked> Refresh by itself</label>
      ${view.actions && html`<div class="actions">${view.actions}</div>`}
    </div>
    <div id="stale" role="alert" hidden>${banner('warn', 'This page is out of date', html`It shows what was so at <time></time>, and catches up as soon as it can.`)}</div>
    <section id="standing" data-live ${!frame.standing && 'hidden'}>${frame.standing}</section>
    ${flash && showNotice(flash)}${view.body}
  </main>
</div>
<div id="announcer" class="unseen" role="status"></div>`,
  );
}

function showNotice({ text, failed, secret }: Flash): Html {
  if (!secret)
    return html`<div role="${failed ? 'alert' : 'status'}">${banner(failed ? 'bad' : 'good', text)}</div>`;
  return html`<section class="secret" data-secret aria-label="${secret.label}">
    <h2>${icon('key')}${text}</h2>
    <p>${secret.advice}</p>
    <div><code>${secret.value}</code>${copyButton(secret.value, secret.label, 'Copy')}</div>
  </section>`;
}
