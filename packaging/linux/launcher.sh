#!/bin/sh
# Starts BayesDesk with its own Python. -I keeps out any other Python on the computer.
here=$(dirname "$(readlink -f "$0")")
exec "$here/bayesdesk-runtime/bin/python3.11" -I -B -m bayesdesk "$@"
