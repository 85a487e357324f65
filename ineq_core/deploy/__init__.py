"""Running the real Airflow on one machine."""
