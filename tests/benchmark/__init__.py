"""Speed, growth and memory. Not part of the test run. It needs jq, and a POSIX system for the memory figures."""
