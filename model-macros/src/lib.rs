//! The compiler behind `wilks::model!`. Not a public API: depend on `wilks`.

mod syntax;

mod graph;

mod families;

mod lower;

mod plan;

mod emit;

use proc_macro2::{Span, TokenStream};
use quote::quote;

/// Compiles a model. `wilks::model!` calls it with the path to its own crate before the body.
#[proc_macro]
pub fn model(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut tokens = TokenStream::from(input).into_iter();
    let krate: TokenStream = tokens.next().into_iter().collect();
    compile(tokens.collect(), &krate).unwrap_or_else(|errors| refusal(&errors, &krate)).into()
}

fn compile(body: TokenStream, krate: &TokenStream) -> Result<TokenStream, Vec<syn::Error>> {
    graph::reset();
    let statements = syntax::parse(body)?;
    let lowered = lower::lower(&statements)?;
    let data = emit::binding::data(&statements, krate);
    let planned =
        plan::plan(&lowered).map_err(|limit| vec![syn::Error::new(Span::call_site(), limit)])?;
    Ok(emit::model(&planned, krate, data))
}

/// The errors, in an expression of a model's type, so that the code around it raises no more.
fn refusal(errors: &[syn::Error], krate: &TokenStream) -> TokenStream {
    let errors = errors.iter().map(syn::Error::to_compile_error);
    quote!((|| -> #krate::Result<#krate::Model<'_>> { #(#errors)* ::core::unreachable!() })())
}
