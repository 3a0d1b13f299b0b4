//! Users' data: Rust values, tables and files.

mod values;
