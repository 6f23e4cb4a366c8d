"""A `studio` command on a terminal of its own, so that Ctrl-C is a real keystroke."""

import fcntl
import os
import select
import subprocess
import sys
import termios


class Terminal:
    def __init__(self, *arguments):
        self._keyboard, self._screen = os.openpty()
        self._unread = ""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "studio", *map(str, arguments)],
            stdin=self._screen,
            stdout=self._screen,
            stderr=self._screen,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._keyboard)
        os.close(self._screen)

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def expect(self, text):
        while text not in self._unread:
            assert select.select([self._keyboard], [], [], 60)[0], f"{text!r}: {self._unread}"
            self._unread += os.read(self._keyboard, 4096).decode()
        self._unread = self._unread.partition(text)[2]

    def finish(self, keys):
        self.type(keys)
        return self.process.wait(60)
