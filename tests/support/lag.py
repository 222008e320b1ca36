"""A TCP proxy on loopback that delays and records all it carries, and can cut every connection."""

import asyncio
import random
import threading
from contextlib import suppress


class Proxy:
    """Each way takes half of `round_trip`, give or take up to `jitter`. Order is kept."""

    def __init__(self, port, round_trip=0.0, jitter=0.0):
        self._port, self._delay, self._jitter = port, round_trip / 2, jitter
        self._luck, self._writers = random.Random(0), set()
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._join, "127.0.0.1"))
        self.address = f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        self.blocked = False
        self.recorded = []  # a stream for each way of each connection
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._end(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def cut(self):
        self._loop.call_soon_threadsafe(self._cut)

    def _cut(self):
        while self._writers:
            self._writers.pop().transport.abort()

    async def _end(self):
        self._server.close()
        self._cut()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    async def _join(self, reader, writer):
        if self.blocked:
            writer.close()
            return
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers |= {writer, far_writer}
        await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))

    async def _carry(self, reader, writer):
        due, stream = self._loop.time(), bytearray()
        self.recorded.append(stream)
        with suppress(OSError):
            while data := await reader.read(65536):
                stream += data
                delay = self._delay + self._luck.uniform(-self._jitter, self._jitter)
                due = max(due + 1e-6, self._loop.time() + delay)
                self._loop.call_at(due, lambda d=data: writer.is_closing() or writer.write(d))
        await asyncio.sleep(due - self._loop.time() + 0.001)
        writer.close()
