//! The user's Rust values, as the data of a model.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use wilks_plan::DataKind;

use crate::syntax::{DataItem, Name, Statement, data_lists};

/// An expression for an array with a `Datum` for each declared item, in order.
pub fn data(statements: &[Statement], krate: &TokenStream) -> TokenStream {
    let (mut tables, mut items) = (Vec::new(), Vec::new());
    for (number, list) in data_lists(statements).enumerate() {
        let table = list.table.as_ref().map(|expression| {
            let table = Ident::new(&format!("_table{number}"), Span::mixed_site());
            let span = ours(first_span(expression));
            let krate = shown_at(krate, span);
            tables.push(quote_spanned!(span=> let #table: &#krate::Table = &(#expression);));
            table
        });
        items.extend(list.items.iter().map(|item| datum(item, table.as_ref(), krate)));
    }
    quote!({ #(#tables)* [#(#items),*] })
}

/// A span that errors show at the user's token, and that lints know to be generated.
fn ours(user: Span) -> Span {
    Span::mixed_site().located_at(user)
}

/// The path, which errors then show at `span` and not around the whole model.
fn shown_at(path: &TokenStream, span: Span) -> TokenStream {
    let moved = |mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    path.clone().into_iter().map(moved).collect()
}

fn first_span(tokens: &TokenStream) -> Span {
    tokens.clone().into_iter().next().map_or_else(Span::call_site, |token| token.span())
}

fn datum(item: &DataItem, table: Option<&Ident>, krate: &TokenStream) -> TokenStream {
    let span = ours(item.value.as_ref().map_or(item.name.place.first, first_span));
    let krate = shown_at(krate, span);
    let (kind, title) = match item.kind {
        DataKind::Column => ("column", "Column"),
        DataKind::Scalar => ("scalar", "Scalar"),
        DataKind::Matrix => ("matrix", "Matrix"),
        DataKind::Factor => ("factor", "Factor"),
    };
    let [constructor, borrow, lend, into, take] = [
        kind.to_owned(),
        format!("Borrow{title}"),
        format!("wilks_{kind}"),
        format!("Into{title}"),
        format!("into_{kind}"),
    ]
    .map(|text| Ident::new(&text, span));
    // A method call reborrows a reference for its whole lifetime, where `&x` would borrow the variable.
    let lent = |owner| quote_spanned!(span=> { use #krate::__private::{#borrow as _, Misdeclared as _}; #owner.#lend() });
    let value = match (&item.value, table) {
        (Some(value), _) if item.kind == DataKind::Scalar => lent(quote_spanned!(span=> (#value))),
        (Some(value), _) => quote_spanned!(span=> #krate::__private::#into::#take(#value)),
        (None, Some(table)) => {
            let header = &item.name.text;
            quote!(#table.#constructor(#header))
        }
        (None, None) => lent(variable(&item.name)),
    };
    quote!(#krate::__private::Datum::#constructor(#value))
}

/// The Rust variable with this name, which is raw in case the name is a keyword.
fn variable(Name { text, place }: &Name) -> TokenStream {
    let variable = match text.as_str() {
        "self" | "Self" | "super" | "crate" => Ident::new(text, place.first),
        _ => Ident::new_raw(text, place.first),
    };
    quote!(#variable)
}
