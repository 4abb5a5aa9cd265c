"""A scripted language model that speaks the protocol DSH uses, on loopback."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHECKS = ("durability", "scope", "wording", "meaning", "applicability", "attribution", "transition")


def texts(request):
    """Every piece of text in a request's messages, tool results included, in order."""
    blocks = [block for message in request["messages"] for block in message["content"]]
    parts = [part for block in blocks for part in block.get("content", [block])]
    return [part["text"] for part in parts if "text" in part]


def seen(request):
    return "\n".join(texts(request))


class Model(ThreadingHTTPServer):
    """Gives the replies queued in `script` to chat requests, and then "ok". It approves whatever it reviews."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []  # Text, a (tool, arguments) pair, or a function of the request that gives one of these.
        self.chats = []
        self.relayed = []
        self.answer = approve  # Replies to the service's own calls, with text or an HTTP status.
        self.input_tokens = 11
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reply(self, request, headers):
        if headers.get("x-deepseek-harness-compact"):
            return "The user and the assistant talked."
        if not request.get("tools"):
            self.relayed.append(request)
            return self.answer(request)
        self.chats.append(request | {"session": headers["x-deepseek-harness-session-id"]})
        step = self.script.pop(0) if self.script else "ok"
        return step(self.chats[-1]) if callable(step) else step


def approve(request):
    prompt = json.loads(seen(request))
    if "candidates" not in prompt:
        return json.dumps({"memories": []})
    labels = [candidate["label"] for candidate in prompt["candidates"]]
    return json.dumps({"reviews": [{"label": label, "votes": dict.fromkeys(CHECKS, "supported")} for label in labels]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = self.server.reply(request, self.headers)
        if isinstance(reply, int):
            self.send_error(reply)
            return
        if isinstance(reply, str):
            block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
        else:
            block = {"type": "tool_use", "id": uuid.uuid4().hex, "name": reply[0], "input": {}}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply[1])}, "tool_use"
        message = {"id": uuid.uuid4().hex, "type": "message", "role": "assistant", "model": "scripted", "content": []}
        message["usage"] = {"input_tokens": self.server.input_tokens, "output_tokens": 0}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for kind, data in [
            ("message_start", {"message": message}),
            ("content_block_start", {"index": 0, "content_block": block}),
            ("content_block_delta", {"index": 0, "delta": delta}),
            ("content_block_stop", {"index": 0}),
            ("message_delta", {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 7}}),
            ("message_stop", {}),
        ]:
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode())

    def log_message(self, *args):
        pass
