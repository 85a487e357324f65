"""Words alerts, and delivers them by mail and to team channels."""
