#!/bin/sh
# Usage: expect_error.sh MESSAGE COMPILER ARGUMENT...
# Passes if the compiler reports exactly one error and it holds MESSAGE; with an empty MESSAGE, if
# it reports none.
message=$1
shift
if [ -z "$message" ]; then
  exec "$@"
fi
errors=$("$@" 2>&1 | grep 'error:')
echo "$errors"
[ "$(echo "$errors" | wc -l)" -eq 1 ] && echo "$errors" | grep -qF "pitchmat: $message"
