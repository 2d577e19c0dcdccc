"""The editor's side of the Debug Adapter Protocol."""

import json
import queue
import subprocess
import threading

from support import LAUNCHER
from support.launcher import TIME_LIMIT


class Client:
    def __init__(self, environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.adapter = subprocess.Popen([LAUNCHER, "dap"], env=environment, **pipes)
        self.output = ""
        self._sequence = 0
        self._events = []
        self._messages = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        while header := self.adapter.stdout.readline():
            self.adapter.stdout.readline()
            self._messages.put(json.loads(self.adapter.stdout.read(int(header.split(b":")[1]))))

    def _receive(self):
        message = self._messages.get(timeout=TIME_LIMIT)
        if message.get("event") == "output":
            self.output += message["body"]["output"]
        elif message["type"] == "event":
            self._events.append(message)
        return message

    def ask(self, command, **arguments):
        return self.exchange({"command": command, "arguments": arguments})

    def exchange(self, request):
        """Returns the whole response."""
        self._sequence += 1
        body = json.dumps({"seq": self._sequence, "type": "request"} | request)
        self.adapter.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self.adapter.stdin.flush()
        while (message := self._receive()).get("request_seq") != self._sequence:
            pass
        return message

    def __call__(self, command, **arguments):
        response = self.ask(command, **arguments)
        assert response["success"], response["message"]
        return response["body"]

    def event(self, name):
        while not (found := [event for event in self._events if event["event"] == name]):
            assert "terminated" not in [event["event"] for event in self._events], self.output
            self._receive()
        self._events.remove(found[0])
        return found[0]["body"]

    def stop(self):
        """Waits for a stop, and returns it with the innermost frame."""
        stop = self.event("stopped")
        self.thread = stop["threadId"]
        self.frame = self("stackTrace", threadId=self.thread)["stackFrames"][0]
        return stop["reason"], self.frame["line"]

    def move(self, command):
        self(command, threadId=self.thread)
        return self.stop()

    def evaluate(self, expression, context="watch"):
        return self("evaluate", expression=expression, frameId=self.frame["id"], context=context)["result"]

    def children(self, parent, **page):
        found = self("variables", variablesReference=parent["variablesReference"], **page)["variables"]
        return {variable["name"]: variable for variable in found}

    def scopes(self):
        return {scope["name"]: scope for scope in self("scopes", frameId=self.frame["id"])["scopes"]}

    def close(self):
        self.adapter.stdin.close()
        self.adapter.wait(TIME_LIMIT)
