//! Columns, matrices, factors and tables.
