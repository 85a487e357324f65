"""The review app: pages that the server renders, with no script and no asset from outside."""
