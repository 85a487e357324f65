"""Alembic's entry point. `ineq_core.store.migrate` supplies an open transaction."""

from alembic import context

context.configure(**context.config.attributes)
context.run_migrations()
