import { createTransport } from 'nodemailer';

export interface Message {
  subject: string;
  text: string;
}

/** The server's answer for each address. */
export interface Receipt {
  accepted: string[];
  /** Worth another try. */
  deferred: string[];
  refused: string[];
}

export type SendMail = (to: string[], message: Message) => Promise<Receipt>;

interface SmtpError {
  command?: string;
  recipient?: string;
  responseCode?: number;
  rejectedErrors?: SmtpError[];
}

/** The function throws if the trouble is the server's or the operator's: no connection, or a refused login. */
export function createMailer(url: string, from: string): SendMail {
  const transport = createTransport({
    url,
    dnsTimeout: 10_000,
    connectionTimeout: 10_000,
    greetingTimeout: 10_000,
    socketTimeout: 30_000,
  });
  return async (to, message) => {
    try {
      const sent = await transport.sendMail({
        ...message,
        from,
        to: to.map((address) => ({ name: '', address })),
        // RFC 3834: no out-of-office replies.
        headers: { 'Auto-Submitted': 'auto-generated' },
      });
      return { accepted: sent.accepted, ...sortRejections(sent.rejectedErrors ?? []) };
    } catch (error) {
      const { command, rejectedErrors } = error as SmtpError;
      if (command === 'DATA') return { accepted: [], deferred: to, refused: [] };
      if (command === 'RCPT TO' && rejectedErrors) return { accepted: [], ...sortRejections(rejectedErrors) };
      throw error;
    }
  };
}

function sortRejections(errors: SmtpError[]): Omit<Receipt, 'accepted'> {
  // 530 asks for a login, which is no fault of the address.
  const isFinal = ({ responseCode = 0 }: SmtpError): boolean => responseCode >= 500 && responseCode !== 530;
  const addresses = (some: SmtpError[]): string[] => some.flatMap(({ recipient }) => recipient ?? []);
  return {
    deferred: addresses(errors.filter((error) => !isFinal(error))),
    refused: addresses(errors.filter(isFinal)),
  };
}
