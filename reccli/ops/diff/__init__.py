"""The operations of `diff`: pairing exchanges, and finding where a pair differs in meaning."""
