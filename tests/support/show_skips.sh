#!/bin/sh
# Prints the tests that were skipped within programs that passed, each once.
[ -s "$1" ] || exit 0
printf '\nSkipped, for want of data or a tool:\n'
sort -u "$1" | sed 's/^/    /'
