"""MinIO on loopback, and a proxy that makes it seem far away."""

import re
import socket
import socketserver
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

HOST = "127.0.0.1"
USER, SECRET = "benchmark", "benchmark-secret"
REQUEST = re.compile(rb"(GET|HEAD|PUT|POST|DELETE) /")


@dataclass(frozen=True)
class Server:
    port: int

    def settings(self, option: str) -> list[str]:
        values = {
            "endpoint": f"http://{HOST}:{self.port}",
            "endpoint.region": "us-east-1",
            "access.key": USER,
            "secret.key": SECRET,
        }
        return [word for key, value in values.items() for word in (option, f"fs.s3a.{key}={value}")]

    def remote(self, name: str) -> dict[str, str]:
        """The variables that define it as a remote of rclone's."""
        values = {
            "TYPE": "s3",
            "PROVIDER": "Minio",
            "ENDPOINT": f"http://{HOST}:{self.port}",
            "ACCESS_KEY_ID": USER,
            "SECRET_ACCESS_KEY": SECRET,
        }
        return {f"RCLONE_CONFIG_{name.upper()}_{key}": value for key, value in values.items()}

    def is_ready(self) -> bool:
        with suppress(OSError):
            connection = HTTPConnection(HOST, self.port)
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200
        return False


@contextmanager
def minio(program: Path, folder: Path) -> Iterator[Server]:
    """Serves the buckets old and new."""
    for bucket in ("old", "new"):
        (folder / "data" / bucket).mkdir(parents=True)
    with socket.create_server((HOST, 0)) as probe:
        server = Server(probe.getsockname()[1])
    address = f"--address={HOST}:{server.port}"
    variables = {
        "MINIO_ROOT_USER": USER,
        "MINIO_ROOT_PASSWORD": SECRET,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "HOME": str(folder),
    }
    command = [program, "server", address, folder / "data"]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, env=variables, stdout=log, stderr=log) as process,
    ):
        try:
            while not server.is_ready():
                if process.poll() is not None:
                    raise RuntimeError(f"MinIO ended:\n{(folder / 'log').read_text()}")
                time.sleep(0.1)
            yield server
        finally:
            process.kill()


def _relay(source: socket.socket, sink: socket.socket, delay: float) -> None:
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(OSError):
        while chunk := source.recv(1 << 20):
            if delay and REQUEST.match(chunk):
                time.sleep(delay)
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def delayed(server: Server, seconds: float) -> Iterator[Server]:
    """The same server, with each request held back."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.create_connection((HOST, server.port)) as upstream:
                back = threading.Thread(target=_relay, args=(upstream, self.request, 0))
                back.start()
                _relay(self.request, upstream, seconds)
                back.join()

    class Proxy(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 1024

    with Proxy((HOST, 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield Server(proxy.server_address[1])
        proxy.shutdown()
