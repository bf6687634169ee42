"""Receives webhooks in the `kustomer` profile. Needs Python 3.8 or later, and no packages.

    WEBHOOK_SECRET=TOKEN PORT=3000 python3 examples/kustomer-receiver.py

It serves plain HTTP, so put a web server in front of it for HTTPS. HOST defaults to 127.0.0.1.
"""

import hmac
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = os.environ.get("WEBHOOK_SECRET") or sys.exit("Set WEBHOOK_SECRET to the webhook's token.")
HOST = os.environ.get("HOST", "127.0.0.1")
PORT = int(os.environ.get("PORT", "3000"))
MAX_BODY_BYTES = 2 * 1024 * 1024  # An event is at most 1 MiB, plus its envelope.

# This format signs no time, so only the id stops a replay. In production, make it a unique column.
seen_event_ids = set()
lock = threading.Lock()


def receive(body: bytes, signature: str) -> int:
    """`body` is the bytes as they arrived. JSON that was parsed and written again won't verify."""
    expected = hmac.new(TOKEN.encode(), body, "sha256").hexdigest()
    if not hmac.compare_digest(expected.encode(), signature.encode()):
        print("rejected", flush=True)
        return 401

    # Route on `name`, which is signed. The X-Kustomer-Webhook-Event header is not.
    event = json.loads(body)
    with lock:
        outcome = "duplicate" if event["id"] in seen_event_ids else "verified"
        seen_event_ids.add(event["id"])
        print(event["id"], outcome, event["name"], flush=True)
    # Store or queue a new event here, and do the slow work later: the sender waits ten seconds at most.
    return 204


class Handler(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        status = 413
        if length.isdecimal() and int(length) <= MAX_BODY_BYTES:
            status = receive(self.rfile.read(int(length)), self.headers.get("X-Kustomer-Webhook-Signature", ""))
        self.send_response(status)
        self.end_headers()

    def log_request(self, *_) -> None:
        """A webhook's path may hold a secret, so it stays out of the log."""


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # Up to 32 deliveries arrive at once, and the default is 5.


server = Server((HOST, PORT), Handler)
print(f"Listening on http://{HOST}:{PORT}", file=sys.stderr, flush=True)
server.serve_forever()
