"""`restore`, which puts back the files of a re-recording that changed only in noise."""
