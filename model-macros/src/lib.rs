//! The compiler behind `wilks::model!`. Not a public API: depend on `wilks`.

mod syntax;

mod graph;

mod families;

mod lower;

mod plan;

mod emit;
