"""DELAY: a model on loopback that answers after that many seconds. It prints its address."""

import asyncio
import socket
import sys
import time

from aiohttp import web

REPLY = {
    "id": "1",
    "object": "chat.completion",
    "created": 0,
    "model": "m",
    "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "login"}}],
    "usage": {"prompt_tokens": 400, "completion_tokens": 1, "total_tokens": 401},
}
spans: list[tuple[float, float]] = []


async def complete(request: web.Request) -> web.Response:
    started = time.monotonic()
    await request.read()
    await asyncio.sleep(float(sys.argv[1]))
    spans.append((started, time.monotonic()))
    return web.json_response(REPLY)


async def calls(request: web.Request) -> web.Response:
    """How many calls came since this was last asked, and the seconds from the first to the last."""
    answer = [len(spans), spans[-1][1] - min(spans)[0]]
    spans.clear()
    return web.json_response(answer)


app = web.Application()
app.add_routes([web.post("/v1/chat/completions", complete), web.get("/calls", calls)])
listener = socket.create_server(("127.0.0.1", 0), backlog=256)
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
web.run_app(app, sock=listener, print=None, access_log=None)
