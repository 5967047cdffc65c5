"""The operations of `serve`: finding the recording that answers a request, explaining a miss, and forwarding one."""
