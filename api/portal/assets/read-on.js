import { fetchPage } from './fetch-page.js';
import { notePlace } from './places.js';

/**
 * Adds a later page's rows, and says how many it had.
 * @param {Element} list
 * @param {Element} later
 * @param {string} url
 */
function takeRows(list, later, url) {
  const [shown, more] = [list, later].map((each) => each.querySelector('[data-rows]'));
  if (!shown || !more) return 0;
  /** @param {Element} part */
  const holderIn = (part) => part.querySelector('tbody, ol') ?? part;
  const rows = more.getAttribute('data-rows') === 'some' ? [...holderIn(more).children] : [];
  const amount = rows.length;
  if (shown.getAttribute('data-rows') === 'some') {
    holderIn(shown).append(...rows);
    return amount;
  }
  shown.replaceWith(more);
  if (amount > 0) {
    // Whoever comes back from a row needn't wait through the empty pages again.
    history.replaceState(null, '', url);
    notePlace();
  }
  return amount;
}

/** Follows a short page's link until the list has a page of rows or has ended, unless its reader stops that. */
export function readOn() {
  const list = document.querySelector('.listing[data-search]');
  if (!list) return;
  // A self-refresh would start the search again.
  list.closest('[data-live]')?.removeAttribute('data-live');
  const [pager, reach, link, stop] = ['.pager', '.reach', '[data-wanted]', '[data-stop]'].map((part) =>
    list.querySelector(part),
  );
  if (!pager || !reach || !(link instanceof HTMLAnchorElement) || !(stop instanceof HTMLElement)) return;
  let wanted = Number(link.dataset.wanted);
  let run = 0;

  /** @param {boolean} isReading */
  const showReading = (isReading) => {
    const hadFocus = pager.contains(document.activeElement);
    [link.hidden, stop.hidden] = [isReading, !isReading];
    list.toggleAttribute('data-reading', isReading);
    if (hadFocus) (isReading ? stop : link).focus();
  };
  const read = async () => {
    const mine = ++run;
    showReading(true);
    for (;;) {
      const later = (await fetchPage(link.href).catch(() => undefined))?.querySelector('.listing');
      if (mine !== run) return;
      const foot = later?.querySelector('.pager');
      if (!later || !foot) {
        reach.append(' The server did not answer, so the search stopped here.');
        return showReading(false);
      }
      wanted -= takeRows(list, later, link.href);
      const next = foot.querySelector('[data-wanted]');
      if (!next || wanted <= 0) {
        list.removeAttribute('data-reading');
        pager.replaceWith(foot);
        return document
          .getElementById('announcer')
          ?.replaceChildren(foot.querySelector('.reach')?.textContent ?? '');
      }
      reach.replaceChildren(...(foot.querySelector('.reach')?.childNodes ?? []));
      link.href = next.getAttribute('href') ?? '';
    }
  };
  stop.addEventListener('click', () => {
    run++;
    showReading(false);
  });
  link.addEventListener('click', (event) => {
    event.preventDefault();
    void read();
  });
  void read();
}
