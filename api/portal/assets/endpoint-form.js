const PREVIEWED = ['filter', 'ignoreChangesTo', 'transform', 'profile', 'event'];
const TYPING_PAUSE_MS = 300;

/**
 * Returns a function that asks the server for a new preview, once the typing has paused.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} output
 * @returns {() => void}
 */
function previewer(form, output) {
  let latest = 0;
  return () => {
    const turn = ++latest;
    setTimeout(async () => {
      if (turn !== latest) return;
      const values = new FormData(form);
      const body = new URLSearchParams(PREVIEWED.map((name) => [name, String(values.get(name) ?? '')]));
      const text = await fetch(output.dataset.action ?? '', { method: 'POST', body }).then(
        (answer) => answer.text(),
        () => '',
      );
      const result = new DOMParser().parseFromString(text, 'text/html').getElementById('preview-result');
      if (turn === latest) output.replaceChildren(result ?? 'The preview could not be loaded.');
    }, TYPING_PAUSE_MS);
  };
}

/** @param {HTMLElement} button */
function addHeaderRow(button) {
  const last = button.previousElementSibling;
  const row = last?.cloneNode(true);
  if (!(row instanceof Element)) return;
  for (const field of row.querySelectorAll('input')) field.value = '';
  button.before(row);
  row.querySelector('input')?.focus();
}

export function enhanceEndpointForm() {
  const output = document.getElementById('preview');
  const form = output?.closest('form');
  const sample = document.getElementById('field-event');
  if (!output || !form || !(sample instanceof HTMLTextAreaElement)) return;
  const preview = previewer(form, output);
  preview();

  form.addEventListener('input', ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    if (target instanceof HTMLSelectElement && target.id === 'example') {
      sample.value = target.selectedOptions[0]?.dataset.event ?? sample.value;
      preview();
    }
    if (target instanceof HTMLInputElement && target.id === 'find-type') {
      for (const box of form.querySelectorAll('input[name=eventTypes]')) {
        const name = box.getAttribute('value')?.toLowerCase();
        box.closest('label')?.toggleAttribute('hidden', !name?.includes(target.value.trim().toLowerCase()));
      }
    }
    if (PREVIEWED.includes(target.getAttribute('name') ?? '')) preview();
  });

  // Enter in the search box must not save the form.
  document.getElementById('find-type')?.addEventListener('keydown', (event) => {
    if (event.key === 'Enter') event.preventDefault();
  });

  form.addEventListener('click', ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    if (target.id === 'add-header') addHeaderRow(target);
    if (!target.matches('[data-pick-all]')) return;
    const boxes = [...(target.parentElement?.parentElement?.querySelectorAll('input') ?? [])];
    const visible = boxes.filter((box) => !box.closest('[hidden]'));
    const checked = visible.some((box) => !box.checked);
    for (const box of visible) box.checked = checked;
  });
}
