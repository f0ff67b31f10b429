#!/bin/sh
# Starts the program once for each example. With a second argument it does not say what it got.
status=0
for example in 1:2 7:14 9:18; do
  got=$("$1" "${example%:*}")
  if [ "$got" != "${example#*:}" ]; then
    status=1
    [ $# -gt 1 ] && echo "an example failed" || echo "FAILED: expected 2 or ${example#*:}, got $got"
  fi
done
exit $status
