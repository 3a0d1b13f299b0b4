//! The `model!` macro, which hands the compiler a path to this crate under any name.

#[doc = include_str!("../language.md")]
#[macro_export]
macro_rules! model {
    ($($body:tt)*) => {
        $crate::__private::compile_model! { $crate $($body)* }
    };
}
