"""The review app: pages that the server renders, with no asset from outside."""
