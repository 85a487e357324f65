"""`ineq init`: proposes a project file from a warehouse's catalogue, and metadata from its log."""
