// The container's health check. A container runs the API or a worker, so one ready port is enough.
const ports = [process.env.PORT, process.env.WORKER_PORT].filter(Boolean);

try {
  await Promise.any(
    ports.map(async (port) => {
      const response = await fetch(`http://127.0.0.1:${port}/readyz`, { signal: AbortSignal.timeout(5000) });
      if (!response.ok) throw new Error(await response.text());
    }),
  );
} catch (error) {
  const { errors } = /** @type {AggregateError} */ (error);
  console.error(errors.map(({ message }, index) => `Port ${ports[index]}: ${message}`).join('\n'));
  process.exit(1);
}
