//! Each mistake gives one error, on the token at fault. `TRYBUILD=overwrite` records new messages.

#[test]
fn mistakes_are_refused() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
