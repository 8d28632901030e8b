"""`python -m motionwords` is the command."""

from motionwords.cli import main

main()
