"""A real mail server and a real webhook, on loopback."""

import json
import socket
import threading
from contextlib import AbstractContextManager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller


class MailServer(AbstractContextManager):
    """`options` go to aiosmtpd. It can be stopped and started again on the same port."""

    def __init__(self, **options):
        self.options, self.mails, self._controller = options, [], None
        self.refuse = {}
        """The reply to give to a recipient."""
        self.refuse_text = None
        """The reply to give to every message."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"smtp://127.0.0.1:{self.port}"

    def start(self):
        self._controller = Controller(
            self, "127.0.0.1", self.port, ready_timeout=60, **self.options
        )
        self._controller.start()
        return self

    def stop(self, *_):
        if self._controller:
            self._controller.stop()
            self._controller = None

    __enter__, __exit__ = start, stop

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refuse:
            envelope.rcpt_tos.append(address)
        return self.refuse.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if self.refuse_text:
            return self.refuse_text
        mail = message_from_bytes(envelope.content, policy=policy.default)
        mail.recipients = envelope.rcpt_tos
        mail.encrypted = server.transport.get_extra_info("ssl_object") is not None
        mail.text = mail.get_body(["plain"]).get_content().replace("\r\n", "\n")
        self.mails.append(mail)
        return "250 OK"


class Webhook(AbstractContextManager):
    """Keeps the JSON of each post that it accepts. It answers with `status`."""

    SECRET = "s3cr3t-t0ken"

    def __init__(self):
        self.posts, self.requests, self.status = [], 0, 200
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                post = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                hook.requests += 1
                if hook.status == 200:
                    hook.posts.append(post)
                self.send_response(hook.status)
                self.end_headers()
                self.wfile.write(b"ok")

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"json://{self.address}/{self.SECRET}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
