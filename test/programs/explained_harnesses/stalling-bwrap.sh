#!/bin/sh
# Stands for a machine that stalls whenever an experiment on calendar.c is about to start.
for word; do
  if [ -f "$word/experiment" ] && head -c 65536 "$word/experiment" | grep -qaF calendar.c; then
    sleep 1
    break
  fi
done
PATH=${PATH#*:} exec bwrap "$@"
