/** The status, code and field of an answer, for one comparison. */
export async function refusal(call) {
  const { status, body } = await call;
  return [status, body?.error?.code, body?.error?.field].filter((part) => part !== undefined).join(' ');
}
