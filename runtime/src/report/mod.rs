//! Tables and plots.

mod text;

mod summary;
mod tables;
