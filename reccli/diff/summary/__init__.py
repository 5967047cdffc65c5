"""`diff --summary`: the figures of many pairs, and the gates that judge them."""
