"""Packages from npm, in a test's own directory."""

import subprocess


def npm_install(directory, package):
    options = ["--no-package-lock", "--no-save", "--no-audit", "--no-fund", "--ignore-scripts"]
    command = ["npm", "install", "--prefix", directory, "--prefer-offline", *options, package]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
