"""Where rays meet surfaces and space curves, and the normals there."""
