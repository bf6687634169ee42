import { productName } from '../../../src/branding/branding.ts';
import type { Flash } from '../../../src/portal/flash.ts';
import type { Look } from '../look.ts';
import type { View } from '../page.ts';
import { type Content, type Html, html } from './html.ts';
import { type IconName, icon } from './icons.ts';
import { banner, copyButton } from './parts.ts';

/** With no `href`, it is left out. */
export type NavigationEntry = [label: string, icon: IconName, href: string | undefined];

export interface Frame {
  look: Look;
  base: string;
  /** The organization whose pages these are. */
  owner?: string;
  /** The address of the API reference, unless that is hidden. */
  reference: string | undefined;
  /** Colours the frame, and is named on every page. */
  mode: { kind: 'test' | 'live' | 'operator'; label: string; note: string };
  entries: NavigationEntry[];
  section: string;
  flash: Flash | undefined;
  standing?: Content;
}

const hasLogo = ({ branding }: Look): boolean => Boolean(branding.logo ?? branding.name);

export function htmlDocument(look: Look, title: string, body: Html): Html {
  const { root, branding, embedded, theme } = look;
  const scheme = theme !== 'auto' && theme;
  const sheets = ['frame', 'parts', 'forms', ...(branding.accentColor ? ['brand'] : [])];
  return html`<!doctype html>
<html lang="en" ${scheme && html`data-theme="${scheme}"`} ${embedded && html`class="embedded" data-parents="${branding.embedOrigins.join(' ')}"`}>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="${scheme || 'light dark'}">
<meta name="robots" content="noindex">
<title>${title}</title>
<link rel="icon" href="${root}/assets/${hasLogo(look) ? 'logo' : 'icon.svg'}">
${sheets.map((name) => html`<link rel="stylesheet" href="${root}/assets/${name}.css">`)}
<script type="module" src="${root}/assets/portal.js"></script>
</head>
<body>${body}</body>
</html>`;
}

export function logo(look: Look): Html {
  return hasLogo(look)
    ? html`<img class="logo" src="${look.root}/assets/logo" alt="">`
    : html`<span class="mark">${icon('hook')}</span>`;
}

/** It names the host, since a tenant's own key may choose where it leads. */
function wayBack({ returnUrl }: Look): Content {
  return (
    returnUrl &&
    html`<a class="way-back" href="${returnUrl}" target="_top">${icon('back')}<span>Back to ${new URL(returnUrl).hostname}</span></a>`
  );
}

/** For someone who has no session. */
export function plainPage(look: Look, title: string, body: Content): Html {
  const { name } = look.branding;
  return htmlDocument(
    look,
    name && name !== title ? `${title} · ${name}` : title,
    html`<main class="plain">${logo(look)}<h1>${title}</h1>${body}${wayBack(look)}</main>`,
  );
}

/** In a frame, the page around it has the brand and signs its user out. */
function navigation({ look, base, owner, reference, entries, section }: Frame): Html {
  const { branding, embedded } = look;
  const entry = ([label, picture, href]: NavigationEntry, more?: Content): Content =>
    href &&
    html`<a href="${href}" ${label === section && html`aria-current="page"`} ${more}>${icon(picture)}${label}</a>`;
  const [first, second] = branding.name ? [branding.name, owner] : [owner ?? productName(branding)];
  return html`<nav class="side" aria-label="Main">
    ${!embedded && html`<div class="owner">${logo(look)}<div><bdi>${first}</bdi>${second && html`<small><bdi>${second}</bdi></small>`}</div></div>`}
    <div class="entries">${entries.map((each) => entry(each))}</div>
    <div class="entries foot">
      ${wayBack(look)}${entry(['API reference', 'code', reference], embedded && html`target="_blank"`)}
      ${!embedded && html`<form method="post" action="${base}/sign-out" id="sign-out"><button>${icon('leave')}Sign out</button></form>`}
    </div>
  </nav>`;
}

export function framedPage(frame: Frame, view: View): Html {
  const { look, owner, mode, flash } = frame;
  const names = owner ? [owner, mode.label, look.branding.name] : [productName(look.branding), mode.label];
  return htmlDocument(
    look,
    [view.title, ...names].filter(Boolean).join(' · '),
    html`<a class="skip" href="#main">Skip to content</a>
<header class="mode ${mode.kind}"><strong>${mode.label}</strong><span>${mode.note}</span></header>
<div class="frame">
  ${navigation(frame)}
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
    ${flash && showFlash(flash)}${view.body}
  </main>
</div>
<div id="announcer" class="unseen" role="status"></div>`,
  );
}

function showFlash({ text, failed, secret }: Flash): Html {
  if (!secret)
    return html`<div role="${failed ? 'alert' : 'status'}">${banner(failed ? 'bad' : 'good', text)}</div>`;
  return html`<section class="secret" data-secret aria-label="${secret.label}">
    <h2>${icon('key')}${text}</h2>
    <p>${secret.advice}</p>
    <div><code>${secret.value}</code>${copyButton(secret.value, secret.label, 'Copy')}</div>
  </section>`;
}
