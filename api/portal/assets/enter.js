/** Posts the token in a portal link's fragment, but only once a person is looking at the page. */
export function enterWithLink() {
  // A new link differs from a spent one only in its fragment, so at the same path it would load nothing.
  if (document.getElementById('turned-away') && location.pathname.endsWith('/enter'))
    history.replaceState(null, '', location.pathname.replace(/\/enter$/, ''));
  const form = document.getElementById('enter');
  const field = form?.querySelector('input');
  if (!(form instanceof HTMLFormElement) || !field) return;
  const enter = () => {
    // A page that is being prerendered is hidden.
    if (document.hidden) return document.addEventListener('visibilitychange', enter, { once: true });
    field.value = location.hash;
    history.replaceState(null, '', location.pathname);
    form.submit();
  };
  enter();
}
