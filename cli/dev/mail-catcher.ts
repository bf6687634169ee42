import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { heading, quotation } from './terminal.ts';

/** A mail server on loopback that prints what it receives, and passes nothing on. */
export class MailCatcher {
  readonly #server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onData: (stream, { envelope }, done) => {
      const to = envelope.rcptTo.map(({ address }) => address);
      buffer(stream)
        .then((raw) => print(to, raw))
        .then(() => done(), done);
    },
  });

  /** Resolves to its SMTP_URL. */
  async listen(): Promise<string> {
    // A client that drops its connection is reported here.
    this.#server.on('error', () => {});
    const listening = this.#server.listen(0, '127.0.0.1');
    await once(listening, 'listening');
    return `smtp://127.0.0.1:${(listening.address() as AddressInfo).port}`;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return new Promise((resolve) => this.#server.close(() => resolve()));
  }
}

async function print(to: string[], raw: Buffer): Promise<void> {
  const { subject = '', text = '' } = await PostalMime.parse(raw);
  heading('Mail (caught here, and sent no further)');
  quotation([`To: ${to.join(', ')}`, `Subject: ${subject}`, '', ...text.split(/\r?\n/)]);
}
