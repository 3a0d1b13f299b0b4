//! The plan as Rust tokens.

pub mod binding;
mod expression;
mod kernel;
mod ode;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::plan::Planned;

/// An expression that binds the compiled model to `data`, an array of `Datum`s.
pub fn model(planned: &Planned, krate: &TokenStream, data: TokenStream) -> TokenStream {
    let plan = Literal::byte_string(&planned.plan.encode());
    let kernels = planned.segments.iter().map(|segment| kernel::kernel(segment, krate));
    let equations = match &planned.equations {
        Some(equations) => {
            let equations = ode::equations(equations, krate);
            quote!(::core::option::Option::Some(#equations))
        }
        None => quote!(::core::option::Option::None),
    };
    // Items are not hygienic, so those of the model keep to a block that has no code of the user's.
    quote! {
        #krate::__private::Compiled::bind(
            {
                static WILKS_MODEL: #krate::__private::Compiled =
                    #krate::__private::Compiled::new(#plan, &[#(#kernels),*], #equations);
                &WILKS_MODEL
            },
            #data,
        )
    }
}
