"""Presents judged results: sentences, terminal tables, HTML and charts. It decides nothing."""
