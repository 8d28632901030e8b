"""A server on the loopback address that stands in for the hosts of the public sets."""

import io
import os
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

from motionwords.labels.public_sets import PUBLIC_SETS


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        for name, member in members.items():
            packed.writestr(name, member)
    return content.getvalue()


def weizmann_files():
    files = {
        name: archive({f"{person}_{name[:-4]}.avi": b"x" for person in ("ido", "lena")})
        for name in PUBLIC_SETS["weizmann"].files
    }
    takes = ("ido_run.avi", "lena_run1.avi", "lena_run2.avi")
    return files | {"run.zip": archive(dict.fromkeys(takes, b"x"))}


@contextmanager
def serving(files):
    """Yield the address of `files`. One that holds `cut short` promises more than it sends."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = files.get(self.path.lstrip("/"))
            if content is None:
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Length", str(len(content) + (content == b"cut short")))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server, mock.patch.dict(os.environ, no_proxy="*"):
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
