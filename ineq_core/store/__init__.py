"""What ineq keeps in Postgres: results, runs in progress, reviews and the outbox."""
