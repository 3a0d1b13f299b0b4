//! A fused segment as a loop that is generic over lanes.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::expression::{local, statements};
use crate::graph::{Node, operands_first};
use crate::plan::Segment;

/// The most sums whose additions cannot keep a core busy.
const FEW_SUMS: usize = 3;

/// An expression of type `RowKernel`.
pub fn kernel(segment: &Segment, krate: &TokenStream) -> TokenStream {
    let Segment { scalars, inputs, outputs, sums } = segment;
    if segment.is_scalar() {
        return scalar_kernel(segment, krate);
    }
    let private = quote!(#krate::__private);
    let names = |prefix: &str, nodes: &[Node]| -> Vec<Ident> {
        (0..nodes.len()).map(|at| format_ident!("_{prefix}{at}")).collect()
    };
    let indices = |nodes: &[Node]| (0..nodes.len()).map(Literal::usize_unsuffixed);
    let (scalar, column) = (names("scalar", scalars), names("column", inputs));
    let (output, sum) = (names("output", outputs), names("sum", sums));
    let (scalar_index, column_index, sum_index) =
        (indices(scalars), indices(inputs), indices(sums));

    let leaf = |node: Node| {
        let scalar = scalars.iter().position(|&own| own == node).map(|at| &scalar[at]);
        let column = inputs.iter().position(|&own| own == node).map(|at| &column[at]);
        scalar.map(|name| quote!(#name)).or(column.map(|name| quote!(L::load(token, &#name[at..]))))
    };
    let nodes = operands_first(&[&outputs[..], sums].concat(), |node| leaf(node).is_some());
    let body = statements(&nodes, leaf, krate);
    let (stored, summed) = (outputs.iter().copied().map(local), sums.iter().copied().map(local));

    let streamed = inputs.iter().zip(&column).filter(|(input, _)| input.is_data()).map(|own| own.1);
    // Where a loop has few sums, each is kept in two parts, so that it need not wait for itself.
    let parts: usize = if sums.len() <= FEW_SUMS { 2 } else { 1 };
    let additions = sum.iter().zip(summed).map(|(sum, value)| match parts {
        1 => quote!(#sum[0] = _weight.mul_add(#value, #sum[0]);),
        _ => quote!(#sum = [#sum[1], _weight.mul_add(#value, #sum[0])];),
    });
    let totals = sum.iter().map(|sum| match parts {
        1 => quote!(#sum[0]),
        _ => quote!((#sum[0] + #sum[1])),
    });

    quote! {{
        struct Kernel<'a, 'b>(&'a mut #private::KernelBlock<'b>);
        impl #private::Vectorized for Kernel<'_, '_> {
            type Output = ();
            #[inline(always)]
            fn run<L: #private::Lane>(self, token: L::Token) {
                let rows = self.0.rows();
                #(let #scalar = L::splat(token, self.0.scalars[#scalar_index]);)*
                #(let #column = &self.0.inputs[#column_index][..rows];)*
                let weights = &self.0.weights[..rows];
                let [#(#output),*] = self.0.outputs else { return };
                #(let mut #sum = [L::splat(token, 0.0); #parts];)*
                let mut at = 0;
                while at + L::WIDTH <= rows {
                    let _weight = L::load(token, &weights[at..]);
                    #body
                    #(#stored.store(&mut #output.0[at..]);)*
                    #(#additions)*
                    if L::WIDTH > 1 {
                        #(#private::prefetch(#streamed, at);)*
                    }
                    at += L::WIDTH;
                }
                #(self.0.sums[#sum_index] += #totals.sum();)*
            }
        }
        // Unoptimised vector code is far slower than plain `f64`s, and slower to build.
        #[cfg(debug_assertions)]
        { |block| #private::Vectorized::run::<::core::primitive::f64>(Kernel(block), ()) }
        #[cfg(not(debug_assertions))]
        { |block| #private::dispatch_within(block.width, Kernel(block)) }
    }}
}

/// The same for scalar work, whose results go where a loop's sums would.
fn scalar_kernel(segment: &Segment, krate: &TokenStream) -> TokenStream {
    let leaf = |node: Node| {
        let at = Literal::usize_unsuffixed(segment.scalars.iter().position(|&own| own == node)?);
        Some(quote!(scalars[#at]))
    };
    let body =
        statements(&operands_first(&segment.outputs, |node| leaf(node).is_some()), leaf, krate);
    let (count, results) = (segment.scalars.len(), segment.outputs.iter().copied().map(local));
    quote! {{
        #[inline(always)]
        fn run<L: #krate::__private::Lane>(token: L::Token, scalars: &[L], results: &mut [L]) {
            let (scalars, _) = (&scalars[..#count], token);
            #body
            results.copy_from_slice(&[#(#results),*]);
        }
        |block| run::<::core::primitive::f64>((), block.scalars, block.sums)
    }}
}
