// Every page works without this. It adds what a plain form can't do.

import { enhanceEndpointForm } from './endpoint-form.js';
import { enterWithLink } from './enter.js';
import { refreshLiveParts } from './refresh.js';

/** @param {HTMLElement} button */
async function copy(button) {
  const text = button.dataset.copy ?? '';
  // Browsers have the clipboard API only over https and on localhost.
  if (!navigator.clipboard) return void prompt('Copy this:', text);
  await navigator.clipboard.writeText(text);
  const announcer = document.getElementById('announcer');
  button.classList.add('copied');
  announcer?.replaceChildren('Copied');
  setTimeout(() => {
    button.classList.remove('copied');
    announcer?.replaceChildren();
  }, 1500);
}

document.addEventListener('click', ({ target }) => {
  const button = target instanceof Element && target.closest('[data-copy]');
  if (button instanceof HTMLElement) void copy(button);
});

// A double click must not add two endpoints, or rotate away the secret that is about to be shown.
let submittedAt = -Infinity;
document.addEventListener('submit', (event) => {
  if (!(event.target instanceof HTMLFormElement) || event.target.method !== 'post') return;
  if (event.timeStamp - submittedAt < 10_000) event.preventDefault();
  else submittedAt = event.timeStamp;
});

// The back button can bring a page back from memory.
addEventListener('pagehide', () => {
  submittedAt = -Infinity;
  document.querySelector('[data-secret]')?.remove();
});

// A refused form is the answer to a POST. This makes a reload ask for the page, and not post again.
if (document.querySelector('[data-refused]')) history.replaceState(null, '', location.href);

enterWithLink();
enhanceEndpointForm();
refreshLiveParts();
