#!/bin/sh
# Reports a failed example with its number: before what it got, or with a second argument after.
status=0
for example in 1:2 7:14 8:17; do
  got=$("$1" "${example%:*}")
  [ "$got" = "${example#*:}" ] && echo "Example ${example%:*} ok" && continue
  status=1
  [ $# -eq 1 ] && echo "Example ${example%:*} (line 3)"
  echo "got $got"
  [ $# -gt 1 ] && echo "Example ${example%:*} (line 3)"
done
exit $status
