import type { LocalServer } from '../../cli/dev/server-process.ts';

export interface RestartableServer {
  url: string;
  /** Ends it with nothing flushed. */
  crash(): Promise<void>;
  /** At the same URL. */
  restart(): Promise<void>;
}

export async function startRestartable(
  start: (port?: number) => Promise<LocalServer>,
): Promise<RestartableServer> {
  let server = await start();
  return {
    url: server.url,
    crash: () => server.stop({ abrupt: true }),
    async restart() {
      server = await start(server.port);
    },
  };
}
