"""One function for each task. The DAG and the CLI call the same ones."""
