//! Tokens to a syntax tree with spans.
