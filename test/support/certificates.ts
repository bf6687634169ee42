import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const OPENSSL_CONFIG = `
[req]
distinguished_name = name
[name]
[authority]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[server]
basicConstraints = CA:FALSE
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid
subjectAltName = DNS:localhost, IP:127.0.0.1, IP:::1
`;

/** Makes a certificate authority in `folder`, and a certificate from it for localhost and loopback. */
export function createCertificates(folder: string) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'openssl.cnf'), OPENSSL_CONFIG);
  for (const command of [
    'ecparam -name prime256v1 -genkey -noout -out ca.key',
    'ecparam -name prime256v1 -genkey -noout -out server.key',
    'req -config openssl.cnf -new -x509 -sha256 -days 2 -key ca.key -subj /CN=hookwright-test-ca -extensions authority -out ca.pem',
    'req -config openssl.cnf -new -key server.key -subj /CN=localhost -out server.csr',
    'x509 -req -in server.csr -sha256 -days 2 -CA ca.pem -CAkey ca.key -set_serial 1 -extfile openssl.cnf -extensions server -out server.pem',
  ]) {
    execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'pipe' });
  }
  return readCertificates(folder);
}

/** Tests pass `inject('certificateDir')`. `caFile` suits NODE_EXTRA_CA_CERTS. */
export function readCertificates(folder: string) {
  const keyFile = join(folder, 'server.key');
  const certFile = join(folder, 'server.pem');
  return {
    caFile: join(folder, 'ca.pem'),
    keyFile,
    certFile,
    key: readFileSync(keyFile, 'utf8'),
    cert: readFileSync(certFile, 'utf8'),
  };
}
